/*
 * Tells, without a system call, whether this kernel interrupted us and whether it switched tasks.
 *
 * Interrupts: on x86, the IRET that ends one zeroes a data segment register that holds a null
 * selector, and 1 is a null selector. A hypervisor or firmware restores the register exactly.
 * 64-bit code does not use ES. With FRED, and on arm64, nothing is ever detected.
 *
 * Switches: before the kernel returns to a thread that it preempted, it clears the thread's pointer
 * to a restartable sequence (rseq). Ours points to one that holds no code.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    volatile uint64_t *sequence; /* the thread's rseq_cs */
    uint64_t armed;              /* what we store there; 0 without rseq, so all gaps are switches */
} Detectors;

Detectors detectors_open(void);

static inline void detectors_arm(const Detectors *detectors)
{
#if defined(__x86_64__)
    __asm__ volatile("mov %0, %%es" : : "r"(1));
#endif
    *detectors->sequence = detectors->armed;
}

static inline bool detected_interrupt(void)
{
    uint16_t selector = 1;
#if defined(__x86_64__)
    __asm__ volatile("mov %%es, %0" : "=r"(selector));
#endif
    return selector != 1;
}

static inline bool detected_switch(const Detectors *detectors)
{
    return *detectors->sequence == 0;
}
