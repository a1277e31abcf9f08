/* What the BPF program and its reader share. Times are on CLOCK_MONOTONIC. */
#pragma once

#include <linux/types.h>

typedef enum {
    TRACED_TASK,
    TRACED_WORKER,
    TRACED_DEVICE,
    TRACED_VECTOR,
    TRACED_SOFTIRQ
} TracedKind;

enum { TRACED_COMM_SIZE = 16, TRACED_CAUSES = 6, TRACED_SEVERAL = -1, TRACED_TIMER_VECTOR = 0xec };

/* Tasks that began within the interval have no ids here, and so share one entry for each name. */
typedef struct {
    __u32 cpu;
    __u16 kind;
    __u16 own; /* a descendant of the reader */
    __s32 pid; /* in the reader's namespace */
    __s32 id;  /* of the thread, interrupt, vector or softirq */
    __u64 cgroup;
    union {
        struct {
            char thread[TRACED_COMM_SIZE];
            char process[24]; /* or a worker's workqueue */
        } task;
        char device[40];
        __u64 words[5];
    } name;
} TracedKey;

typedef struct {
    __s64 ns;
    __s64 on_burner_ns, on_idle_ns; /* the parts of a handler's time that hit no other task */
    __u64 count;
    __s32 pid, tid; /* or TRACED_SEVERAL */
} TracedSum;

typedef struct {
    TracedKey key;
    __s32 pid, tid;
    __s64 ns;
} TracedCause;

/* All that ran between two turns of the burner. */
typedef struct {
    __u64 start_ns, end_ns;
    __s64 total_ns;
    __u64 count;
    TracedCause causes[TRACED_CAUSES];
} TracedEpisode;

typedef enum { TRACED_ON_UNKNOWN, TRACED_ON_IDLE, TRACED_ON_BURNER, TRACED_ON_TASK } TracedRunner;

/* What is the same for all CPUs, and fixed. */
typedef struct {
    __u64 opened_ns, tick_ns;
    __u64 least_episode_ns; /* 0: keep none */
    __u32 episodes;         /* in each CPU's ring; a power of two */
    __u32 pid_namespace;    /* the inode of the reader's, or 0 for the machine's */
    __s32 reader_pid;       /* or 0 if descendants need not be told */
    __u8 cgroups;           /* 0 for none, or the version of the tree that counts */
} TracedSettings;

typedef struct {
    /* Written by the reader. */
    TracedSettings settings;
    __u32 watched;
    __u32 side;           /* which of the two tables takes the sums */
    __u32 irq_accounted;  /* the kernel keeps handlers off a task's clock itself */
    __u64 young_after_ns; /* the interval's start */
    __s64 advanced_ns;    /* the total that it has taken from turns that were not over */

    /* Written by the program. The turn of the present task: */
    __u64 thread; /* as the kernel numbers it */
    __u64 runner, since_ns, runtime_ns, handled_before_ns, uncounted;
    TracedCause task;
    __u64 ticked_at_ns;
    __s64 repaid_ns;   /* of advanced_ns */
    __s64 overflow_ns; /* the total that found its table full */

    /* Each context adds to its own total, since a hard interrupt can cut into a soft one. */
    __u64 hard_ns, soft_ns;
    __u64 hard_since_ns, soft_since_ns, hard_before_soft_ns, softirq;
    TracedKey hard;

    __u64 episodes_begun; /* the latest is still open */
} __attribute__((aligned(64))) TracedCpu;
