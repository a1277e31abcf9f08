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
    uint32_t index;        /* ours on the roll */
    uint32_t hits, misses; /* naps in a row that found someone waiting, or nobody */
    uint32_t others;       /* runnable tasks on all CPUs, when last counted */
    int64_t next_nap_ns;   /* no nap before then */
} Backoff;

typedef struct {
    int64_t waited_ns; /* for the CPU, if it is worth making way again */
    int64_t idle_ns;   /* the nap's length if nobody was waiting */
} Nap;

void backoff_open(Backoff *backoff, Roll *roll, uint32_t index, uint32_t cpu);

/* Yields, and naps if another task may be waiting for this CPU, which we waited `waited_ns` for. */
Nap backoff_make_way(Backoff *backoff, int64_t waited_ns);

/* Yields. True if that may not be enough: this CPU is contested, and a task has woken. */
bool backoff_look_out(Backoff *backoff);

/* Whether a recent nap or yield found a waiter. */
bool backoff_contested(const Backoff *backoff);
