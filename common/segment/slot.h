/*
 * One CPU's counters in shared memory.
 *
 * A starved burner can stand between any two stores for seconds, so a reader never waits for it:
 * every counter only grows and is valid by itself. Outside the rings, no counter guards another,
 * which is why relaxed loads and stores suffice. Each has one writer, so adding needs no atomic
 * read-modify-write.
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

/* What a burner tallies. Time that none of these explains went to other tasks or to idling. */
typedef enum {
    TALLY_SOAKED_NS,         /* time that the burner had the CPU to itself */
    TALLY_SLICES,            /* work done: SLICES_PER_POINT make one point of score */
    TALLY_GAPS,              /* how many gaps have ended */
    TALLY_LONG_GAP_NS,       /* the total of those over LONG_GAP_NS, whoever had them */
    TALLY_IRQ_NS,            /* interrupts, and the switches that they caused */
    TALLY_IRQ_OFF_CLOCK_NS,  /*   of which off the burner's CPU clock, with no switch */
    TALLY_TICK_COST_NS,      /*   of which the timer tick */
    TALLY_TICK_SPAN_NS,      /*     and a tick period for each tick in that */
    TALLY_QUIET_NS,          /* gaps with no interrupt: the hypervisor or firmware */
    TALLY_QUIET_REPORTED_NS, /*   of which the kernel's steal clock knows too */
    TALLY_SLEPT_NS,          /* the burner slept to make way, and found nobody waiting */
    TALLY_LONG_SLEPT_NS,     /*   of which in sleeps that a task may have run in */
    TALLY_TICKED_ALL_NS,     /* what the kernel's tick sampling charged to the burner */
    TALLY_TICKED_USER_NS,    /*   of which as user time */
    TALLY_COUNT
} Tally;

/* One step of /proc/stat: the shortest stall that its steal clock is sure to show. */
#define LONG_GAP_NS INT64_C(10000000)

/* The longest that a burner spins without looking up. */
#define SPIN_NS INT64_C(200000)

enum {
    SLICES_PER_POINT = 377,
    PEAK_DEPTH = 48,
    GAP_BUCKETS = 256,
    SPIKE_RINGS = 6,
    SPIKE_RING_SIZE = 256,
    SLOT_ALIGN = 128, /* CPUs prefetch cache lines in pairs */
};

typedef struct {
    Counter logged;
    Counter entries[SPIKE_RING_SIZE];
} SpikeRing;

typedef struct {
    /* Written by the launcher. */
    alignas(SLOT_ALIGN) uint32_t cpu;
    _Atomic int32_t pid; /* for display only */
    Counter generation;  /* odd while a burner is in place */

    /* Written by the burner. */
    alignas(SLOT_ALIGN) Counter displacements; /* odd while it cannot get onto its CPU */
    Counter asleep;
    Counter heartbeat_ns; /* on CLOCK_MONOTONIC_RAW: when its latest spin began */
    Counter tally[TALLY_COUNT];
    Counter peaks[PEAK_DEPTH];      /* see gaps.h */
    Counter histogram[GAP_BUCKETS]; /* see gaps.h */
    SpikeRing spikes[SPIKE_RINGS];  /* see spikes.h */
} Slot;
