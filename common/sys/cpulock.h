/*
 * Marks the CPUs that have a burner, for sets that cannot see each other's /dev/shm.
 *
 * The marks are read locks, one byte for each CPU, on the files of the user and time namespaces.
 * Nearly every container shares at least one of the two with its host. The kernel drops the locks
 * with their holder, so nothing is left behind.
 */
#pragma once

#include "common/sys/cpus.h"

typedef struct {
    int fds[2];
} CpuLocks;

#define CPU_LOCKS_CLOSED ((CpuLocks){{-1, -1}})

CpuLocks cpulock_open(void);
void cpulock_close(CpuLocks *locks);

typedef enum {
    MARK_CLAIMED, /* a set has a burner there */
    MARK_BURNING, /* and it is not parked */
} CpuMark;

/* Until it is taken off, or the locks are closed. Children do not inherit a mark. */
void cpulock_mark(const CpuLocks *locks, CpuMark mark, const CpuSet *cpus, bool on);

/* Whether another process has put the mark on any CPU from `first` to `last`. */
bool cpulock_marked(const CpuLocks *locks, CpuMark mark, uint32_t first, uint32_t last);
