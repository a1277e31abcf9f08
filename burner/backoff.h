/*
 * Getting out of the way of tasks that the scheduler would make wait for a burner.
 *
 * Priorities hold only inside one scheduling group, but sleeping works everywhere. A burner that
 * wakes never preempts, so after a nap of a few microseconds it queues behind whoever was waiting
 * and is back the moment that task blocks. The CPU does not idle, so no precision is lost.
 */
#pragma once

#include "burner/roll.h"

typedef struct {
    int loadavg_fd, schedstat_fd;
    Roll *roll;
    uint32_t cpu;
    uint32_t index;         /* ours on the roll */
    uint32_t hits, misses;  /* naps in a row that found someone waiting, or nobody */
    int64_t others;         /* runnable tasks on all CPUs, when last counted */
    uint64_t turns;         /* on the CPU, when last read */
    int64_t slept_ns;       /* in the last nap */
    int64_t next_nap_ns;    /* no nap before then */
    int64_t next_audit_ns;  /* nor one to check a count of none */
    int64_t doubt_until_ns; /* till then, such a count is not believed */
    int64_t contested_until_ns;
    int64_t long_wait_ns; /* see rescue_suspected() */
} Backoff;

typedef struct {
    int64_t waited_ns; /* for the CPU, if it is worth making way again */
    int64_t idle_ns;   /* the nap's length if nobody was waiting */
    bool dozed;        /* it was so long that a task may have run for part of it */
} Nap;

void backoff_open(Backoff *backoff, Roll *roll, uint32_t index, uint32_t cpu);

/* Yields, and naps if another task may be waiting for this CPU, which we waited `waited_ns` for. */
Nap backoff_make_way(Backoff *backoff, int64_t waited_ns);

/* Yields. True if that may not be enough: this CPU is contested, and a task has woken. */
bool backoff_look_out(Backoff *backoff, int64_t present_ns);

/* Whether a recent nap or yield found a waiter. */
bool backoff_contested(const Backoff *backoff, int64_t present_ns);
