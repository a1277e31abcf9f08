/* The clock that the burn loop reads: the CPU's cycle counter where it is safe, else the vDSO. */
#pragma once

#include "common/clock.h"

#include <stdbool.h>

enum { TIMEBASE_SHIFT = 24 };

typedef struct {
    bool cycle_counter;
    uint64_t ns_per_tick; /* fixed point, TIMEBASE_SHIFT bits after the point */
} Timebase;

/* Takes 5 ms, to measure the counter's rate. */
Timebase timebase_choose(void);

static inline uint64_t timebase_read(bool cycle_counter)
{
    if (!cycle_counter)
        return (uint64_t)now_ns();
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
#error "dtop runs on x86-64 and arm64"
#endif
}

/* Good for spans of up to 18 minutes. */
static inline int64_t timebase_to_ns(const Timebase *timebase, uint64_t ticks)
{
    return (int64_t)(ticks * timebase->ns_per_tick >> TIMEBASE_SHIFT);
}

static inline uint64_t timebase_to_ticks(const Timebase *timebase, int64_t ns)
{
    return ((uint64_t)ns << TIMEBASE_SHIFT) / timebase->ns_per_tick;
}
