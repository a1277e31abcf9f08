/*
 * The CPU's cycle counter, the one clock that never needs a system call. A pinned burner may use it
 * even where the kernel distrusts it, since it need not agree between CPUs.
 */
#pragma once

#include "burner/policy/rate.h"

static inline uint64_t cycles_read(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t cycles;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
#else
#error "dtop runs on x86-64 and arm64"
#endif
}

Instant cycles_instant(void);

/* Takes 2 ms, or up to 100 ms where the kernel's clock is slow to read. */
Rate cycles_measure_rate(void);
