/* The kernel's own account of each CPU, from /proc/stat and a source of exact run times. */
#pragma once

#include "common/error.h"

/* /proc/stat counts in USER_HZ, which is 100 on every architecture that dtop runs on. */
#define KERNEL_STEP_NS INT64_C(10000000)

/* So its counters say nothing useful about a span shorter than this. */
#define SHORTEST_KERNEL_SPAN_NS INT64_C(45000000)

typedef enum {
    KERNEL_NICE, /* tick-sampled user time at positive nice, the burner's included */
    KERNEL_BUSY, /* other tick-sampled time of tasks */
    KERNEL_IRQ,  /* hard and soft */
    KERNEL_IDLE, /* with iowait */
    KERNEL_STEAL,
    KERNEL_RAN, /* run time of all tasks: exact, but behind as its IdleSource says */
    KERNEL_COUNT
} KernelTime;

/* How well the time that a CPU idled can be known. */
typedef enum {
    IDLE_MEASURED,      /* KERNEL_IDLE is, on NO_HZ kernels before 7.2 */
    IDLE_FROM_RUN_TIME, /* it is what KERNEL_RAN leaves, from cpuacct: up to a tick behind */
    IDLE_FROM_SWITCHES, /* the same from /proc/schedstat: as of the last switch of tasks */
    IDLE_SAMPLED,       /* there is only KERNEL_IDLE, and it goes by ticks while the tick runs */
} IdleSource;

typedef struct {
    bool listed;        /* an offline CPU is not */
    bool irq_accounted; /* the kernel bills interrupts to no task */
    IdleSource idle_source;
    int64_t ns[KERNEL_COUNT];
    uint64_t turns; /* how often a task has got the CPU; IDLE_FROM_SWITCHES only */
} KernelCpu;

typedef struct {
    int fd;
    char *text;
    size_t capacity;
    bool in_pieces; /* a short read is not the end */
} KernelFile;

typedef struct {
    KernelFile stat, run_times;
    IdleSource idle_source;
} KernelStat;

/* What is left to parse of one read. */
typedef struct {
    const char *stat, *run_times;
    uint32_t run_times_cpu;
    IdleSource idle_source;
} KernelCursor;

bool kernelstat_open(KernelStat *kernel, Error *error);
void kernelstat_close(KernelStat *kernel);

/* The cursor is valid until the next read. */
bool kernelstat_read(KernelStat *kernel, KernelCursor *cursor, Error *error);

/* Ask in rising order of ids. */
KernelCpu kernelstat_parse(KernelCursor *cursor, uint32_t cpu);
