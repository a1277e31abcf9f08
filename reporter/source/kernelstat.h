/* The kernel's files on each CPU's time: /proc/stat, and the best source of exact run times. */
#pragma once

#include "common/error.h"
#include "common/sys/kernel_file.h"
#include "reporter/model/delta.h"

typedef struct {
    KernelFile stat, run_times;
    IdleSource idle_source;
    bool unticked; /* as in Regime */
} KernelStat;

/* What is left to parse of the latest read. */
typedef struct {
    const char *stat, *run_times;
    uint32_t run_times_cpu;
    IdleSource idle_source;
    bool unticked;
} KernelCursor;

/* To be closed whatever the result. */
bool kernelstat_open(KernelStat *kernel, Error *error);
void kernelstat_close(KernelStat *kernel);

/* Reads the run times, and with `all` /proc/stat too. */
bool kernelstat_read(KernelStat *kernel, bool all, Error *error);

KernelCursor kernelstat_cursor(const KernelStat *kernel);

/* Ask in rising order of ids. */
CpuTimes kernelstat_parse(KernelCursor *cursor, uint32_t cpu);
