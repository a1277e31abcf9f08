/*
 * Makes CPUs switch tasks, by sending each a thread that ends as soon as it arrives.
 *
 * /proc/schedstat adds a task's run to its CPU's total only when the task leaves the CPU, which
 * can be seconds later. After a switch the total is up to date.
 */
#pragma once

#include "common/sys/cpus.h"

#include <pthread.h>

typedef struct {
    pthread_t *threads; /* those still on their way */
    uint32_t count;
} Flush;

/* Waits for them a few milliseconds at most. None reaches a CPU outside the caller's cpuset. */
Flush flush_start(const CpuSet *cpus);

/* Ends those that did not get their CPU in time. */
void flush_end(Flush *flush);
