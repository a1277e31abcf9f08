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
    int64_t held_at_ns;  /* when the burner was last known to be held back; 0 for never */
    bool throttled;      /* as in Delta */
    bool witnessed;      /* the CPU had just switched tasks: see witness.h */
} Mark;

typedef struct {
    const char *fault; /* why there is no reading, or NULL */
    int64_t elapsed_ns;
    int64_t tally[TALLY_COUNT];
    int64_t kernel_ns[KERNEL_COUNT];
    /* Where the kernel samples idle time: idling that witnesses timed, and that only showed. */
    int64_t timed_idle_ns, untimed_idle_ns;
    int64_t longest_gap_ns;
    bool irq_accounted;
    IdleSource idle_source;
    bool idled_lately;  /* within the last second */
    bool throttled;     /* a quota has lately held back the burners */
    bool wants_witness; /* the sample is to be taken again, after one */
} Delta;

/* Also carries `idled_at_ns` and `held_at_ns` on. False if the counters cannot be a burner's. */
bool delta_between(const Mark *before, Mark *now, Delta *delta);

/* Time in which the burner was off the CPU and has no more to say: other tasks, or idling. */
int64_t delta_away_ns(const Delta *delta);

/* How long the CPU idled by the kernel's account; 0 unless that is beyond doubt. */
int64_t delta_kernel_idle_ns(const Delta *delta);

/* Adds a sound delta to a sum, which starts zeroed. The sum is faulty only if all parts are. */
void delta_add(Delta *sum, const Delta *part);
