/*
 * Locks the CPUs that have a burner, for sets that cannot see each other's /dev/shm.
 *
 * They are read locks, one byte for each CPU, on the files of the user and time namespaces.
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
    CPU_CLAIMED, /* a set has a burner there */
    CPU_BURNING, /* and it is not parked */
} CpuLockKind;

/* Until it is taken off, or the locks are closed. Children do not inherit one. */
void cpulock_set(const CpuLocks *locks, CpuLockKind kind, const CpuSet *cpus, bool on);

/* Whether another process holds that kind on any CPU from `first` to `last`. */
bool cpulock_held(const CpuLocks *locks, CpuLockKind kind, uint32_t first, uint32_t last);
