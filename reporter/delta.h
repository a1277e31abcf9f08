/* What one CPU's counters gained between two samples, and the arithmetic on counters. */
#pragma once

#include "common/slot.h"
#include "reporter/kernelstat.h"

/* A CPU's counters at one moment: a reader's own zero. */
typedef struct {
    int64_t time_ns;
    uint64_t lives, absences;
    uint64_t tally[TALLY_COUNT];
    KernelCpu kernel;
    int64_t idled_at_ns; /* when the kernel's idle count last moved; 0 for never */
} Mark;

typedef struct {
    const char *fault; /* why there is no reading, or NULL */
    int64_t elapsed_ns;
    int64_t tally[TALLY_COUNT];
    int64_t kernel_ns[KERNEL_COUNT];
    int64_t longest_gap_ns;
    bool irq_accounted;
    IdleSource idle_source;
    bool idled_lately; /* within the last second */
} Delta;

/* Also carries `idled_at_ns` on to `now`. False if the counters cannot be a burner's. */
bool delta_between(const Mark *before, Mark *now, Delta *delta);

/* How long the CPU idled by the kernel's account; 0 unless that is beyond doubt. */
int64_t delta_kernel_idle_ns(const Delta *delta);

/* Adds a sound delta to a sum, which starts zeroed. The sum is faulty only if all parts are. */
void delta_add(Delta *sum, const Delta *part);
