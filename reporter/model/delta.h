/* What one CPU's counters gained between two snapshots. */
#pragma once

#include "common/segment/slot.h"
#include "common/sys/procstat.h"

/* The steps of /proc/stat say nothing useful about a span shorter than this. */
#define SHORTEST_KERNEL_SPAN_NS INT64_C(45000000)

/* A reading stays `ok` while no more than one part in this many is uncertain. */
enum { PRECISE_TO_ONE_IN = 100 };

/* How well the time that a CPU idled can be known. */
typedef enum {
    IDLE_MEASURED,      /* KERNEL_IDLE is, on NO_HZ kernels before 7.2 */
    IDLE_FROM_RUN_TIME, /* it is what KERNEL_RAN leaves, from cpuacct: up to a tick behind */
    IDLE_FROM_SWITCHES, /* the same from /proc/schedstat: as of the last switch of tasks */
    IDLE_SAMPLED,       /* there is only KERNEL_IDLE, and it goes by ticks while the tick runs */
} IdleSource;

/* What holds for all CPUs during a sample. */
typedef struct {
    IdleSource idle_source;
    bool irq_accounted; /* the kernel keeps interrupt time off every task's clock */
    bool throttled;     /* burners are known to be held back: by a quota, or as we want none */
    bool unticked;      /* there is no /proc/stat to be believed */
} Regime;

/* A CPU's counters at one moment: a reader's own zero. */
typedef struct {
    int64_t time_ns;
    uint64_t generation, displacements;
    int64_t lag_ns; /* of the burner's heartbeat behind time_ns */
    uint64_t tally[TALLY_COUNT];
    CpuTimes kernel;
    bool flushed; /* the CPU had just switched tasks, so /proc/schedstat was up to date */

    /* Carried on by delta_between(). Times are 0 for never. */
    int64_t deferred_ns;  /* of a stall that was still going on, for the next delta */
    int64_t least_lag_ns; /* the clocks' offset, if we and the burner are in two time namespaces */
    int64_t ticked_at_ns; /* when any of the kernel's counters last moved */
    int64_t idled_at_ns;  /* when its idle count did */
    int64_t held_at_ns;   /* when the burner was last known to be held back */
} Snapshot;

typedef struct {
    const char *fault; /* why there is no reading, or NULL */
    int64_t elapsed_ns;
    int64_t tally[TALLY_COUNT];
    int64_t kernel_ns[KERNEL_COUNT];
    Regime regime;
    /* Where the kernel samples idle time: idling between two flushes, and that which only showed.
     */
    int64_t timed_idle_ns, untimed_idle_ns;
    int64_t idle_handlers_ns; /* of interrupts that came while the CPU idled, if they are traced */
    int64_t longest_gap_ns;   /* of those that ended */
    int64_t open_gap_ns;      /* how long one has lasted that has not */
    bool idled_lately;        /* within the last second */
    bool parts_precise;       /* it is a sum of readings that were each `ok` */
    bool wants_flush;         /* the snapshot is to be taken again, after one */
} Delta;

/* False if the counters cannot be a burner's. Fills in what `now` carries on. */
bool delta_between(const Snapshot *before, Snapshot *now, Regime regime, Delta *delta);

/* Time in which the burner was off the CPU and has no more to say: other tasks, or idling. */
int64_t delta_away_ns(const Delta *delta);

/* Adds a sound delta to a sum, which starts zeroed. The sum is faulty only if all parts are. */
void delta_add(Delta *sum, const Delta *part);
