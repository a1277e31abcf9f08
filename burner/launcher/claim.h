/* One set to a name and to a CPU: claiming both, and clearing what a killed launcher left. */
#pragma once

#include "common/segment/segment.h"
#include "common/sys/cpulock.h"

/* Creates the segment unless a running set has the name or one of the CPUs, and marks them. */
bool claim_segment(Segment *segment, CpuLocks *locks, const char *name, const CpuSet *cpus,
                   const char *burn_loop, Error *error);

/* Removes our segment's name, unless it has come to stand for another file. */
void claim_release(const Segment *segment);

/* Removes the segment and cgroup of a set whose launcher is gone, if there is one. */
bool claim_clear_remains(const char *name, Error *error);
