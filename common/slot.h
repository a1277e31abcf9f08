/*
 * One CPU's counters in shared memory.
 *
 * A starved burner can stand between any two stores for seconds, so a reader never waits for it:
 * every counter only grows and is valid by itself. No counter guards another, which is why relaxed
 * loads and stores suffice. Each has one writer, so adding needs no atomic read-modify-write.
 */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

typedef _Atomic uint64_t Counter;

static inline uint64_t counter_get(const Counter *counter)
{
    return atomic_load_explicit(counter, memory_order_relaxed);
}

static inline void counter_set(Counter *counter, uint64_t value)
{
    atomic_store_explicit(counter, value, memory_order_relaxed);
}

static inline void counter_add(Counter *counter, int64_t amount)
{
    counter_set(counter, counter_get(counter) + (uint64_t)amount);
}

/* What a burner tallies. Gap time that none of these explains went to other tasks or to idling. */
typedef enum {
    TALLY_SOAKED_NS,     /* time the burner had the CPU to itself */
    TALLY_SLICES,        /* work done: SLICES_PER_POINT make one point of score */
    TALLY_GAPS,          /* how many gaps have ended */
    TALLY_GAP_NS,        /* their total length */
    TALLY_IRQ_NS,        /* interrupt time that the kernel billed to the burner */
    TALLY_HIDDEN_NS,     /* gaps that the hypervisor or firmware caused, unannounced */
    TALLY_UNBILLED_NS,   /* gap time billed to no task: steal, and interrupts if accounted apart */
    TALLY_NAPPED_NS,     /* time the burner slept to make way and found nobody waiting */
    TALLY_DOZED_NS,      /* the part of that in naps so long that a task may have run in them */
    TALLY_TICKED_NS,     /* user time that the kernel's tick sampling charged to the burner */
    TALLY_TICKED_ALL_NS, /* that, with system time and the interrupts that hit the burner */
    TALLY_COUNT
} Tally;

enum {
    SLICES_PER_POINT = 377,
    PEAK_DEPTH = 48,
    GAP_BUCKETS = 256,
    SLOT_ALIGN = 128, /* CPUs prefetch cache lines in pairs */
};

typedef struct {
    /* Written by the launcher. */
    alignas(SLOT_ALIGN) uint32_t cpu;
    _Atomic int32_t pid; /* for display only */
    Counter lives;       /* odd while a burner is in place */

    /* Written by the burner. */
    alignas(SLOT_ALIGN) Counter absences; /* odd while it cannot get onto its CPU */
    Counter tally[TALLY_COUNT];
    Counter peaks[PEAK_DEPTH];      /* see gaps.h */
    Counter histogram[GAP_BUCKETS]; /* see gaps.h */
} Slot;
