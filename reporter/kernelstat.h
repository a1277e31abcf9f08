/* The kernel's own account of each CPU, from /proc/stat. */
#pragma once

#include "common/error.h"

/* /proc/stat counts in USER_HZ, which is 100 on every architecture that dtop runs on. */
#define KERNEL_STEP_NS INT64_C(10000000)

typedef enum {
    KERNEL_NICE, /* tick-sampled user time at positive nice, the burner's included */
    KERNEL_BUSY, /* all other tick-sampled work */
    KERNEL_IDLE, /* with iowait; measured, not sampled, on NO_HZ kernels */
    KERNEL_STEAL,
    KERNEL_COUNT
} KernelTime;

typedef struct {
    bool listed;        /* an offline CPU is not */
    bool irq_accounted; /* the kernel bills interrupts to no task */
    int64_t ns[KERNEL_COUNT];
} KernelCpu;

typedef struct {
    int fd;
    char *text;
    size_t capacity;
} KernelStat;

bool kernelstat_open(KernelStat *stat, Error *error);
void kernelstat_close(KernelStat *stat);

/* Returns the text, valid until the next call, or NULL. */
const char *kernelstat_read(KernelStat *stat, Error *error);

/* Finds a CPU's line from *cursor on, and moves the cursor. Ask in rising order of ids. */
KernelCpu kernelstat_parse(const char **cursor, uint32_t cpu);
