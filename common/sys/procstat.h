/* Parsers for the kernel's own account of each CPU. They take text, and make no system call. */
#pragma once

#include "common/base.h"

#define PROCSTAT_PATH "/proc/stat"

/* /proc/stat counts in USER_HZ, which is 100 on every architecture that dtop runs on. */
#define KERNEL_STEP_NS INT64_C(10000000)

typedef enum {
    KERNEL_NICE, /* tick-sampled user time at positive nice, the burner's included */
    KERNEL_BUSY, /* other tick-sampled time of tasks */
    KERNEL_IRQ,  /* hard and soft */
    KERNEL_IDLE, /* with iowait */
    KERNEL_STEAL,
    KERNEL_RAN, /* exact run time of all tasks, from one of the other files; it lags */
    KERNEL_COUNT
} KernelTime;

typedef struct {
    bool listed; /* an offline CPU is not */
    int64_t ns[KERNEL_COUNT];
    uint64_t turns; /* how often a task has got the CPU, from /proc/schedstat */
} CpuTimes;

/* Whether /proc/stat is from a kernel that keeps interrupt time off every task's clock. */
bool procstat_accounts_irq(const char *text);

/* Of all CPUs together. */
CpuTimes procstat_total(const char *text);

/* These two move the cursor on, so ask in rising order of ids. */
CpuTimes procstat_parse(const char **cursor, uint32_t cpu);
void schedstat_parse(const char **cursor, uint32_t cpu, CpuTimes *times);

/* The next CPU's figure in cpuacct.usage_percpu. */
int64_t cpuacct_parse_next(const char **cursor);

/* Whether a kernel command line turns off the tickless idle, which is what measures idle time. */
bool cmdline_disables_nohz(const char *cmdline);
