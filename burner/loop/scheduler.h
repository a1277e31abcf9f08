/* The system calls with which a burner makes way, and learns whether anyone was waiting. */
#pragma once

#include "common/segment/segment.h"

typedef struct {
    const SegmentData *data;
    Slot *slot;
    uint32_t cpu, slot_count;
    long cpus_online;
    int loadavg_fd; /* -1 on a large machine, and under lxcfs */
    int schedstat_fd;
    long switches; /* after the last yield, or -1 if there may have been more */
} Scheduler;

typedef struct {
    int64_t slept_ns;
    int64_t waited_ns; /* the part of it on the run queue */
} Sleep;

Scheduler scheduler_open(SegmentData *data, uint32_t slot_count, uint32_t index, uint32_t cpu);

bool scheduler_is_real_time(void);

/* Whether another task took the CPU. `switched`: we have lost it since the last call. */
bool scheduler_yield(Scheduler *scheduler, bool switched);

typedef struct {
    int64_t
        others;   /* on all CPUs, apart from burners that plainly run; 1 where that is not known */
    bool stacked; /* they outnumber the CPUs that other burners leave them */
} Runnable;

Runnable scheduler_count(const Scheduler *scheduler, int64_t present_ns);

Sleep scheduler_sleep(Scheduler *scheduler, int64_t length_ns);

/* Sleeps until the CPU has idled, or no other task is runnable. */
void scheduler_await_idle(Scheduler *scheduler);
