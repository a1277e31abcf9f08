/* How long a CPU idled although it has a burner: one that slept, or was throttled or stopped. */
#pragma once

#include "reporter/model/delta.h"

typedef struct {
    int64_t ns;
    bool coarse;
    const char *unknown; /* why it cannot be told, or NULL */
} Idle;

/* The part of delta_between() that follows idling from snapshot to snapshot. */
void idle_follow(const Snapshot *before, Snapshot *now, Delta *delta);

Idle idle_of(const Delta *delta);

/* Whether something other than its own probes kept the burner from a free CPU. */
bool idle_held_back(const Delta *delta);
