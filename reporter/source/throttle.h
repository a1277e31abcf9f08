/* Notices a CPU quota at work on the burners, which the idle counts miss if it is slight. */
#pragma once

#include "common/segment/segment.h"

enum { THROTTLE_LEVELS = 16 };

typedef struct {
    int fds[THROTTLE_LEVELS]; /* cpu.stat of the burners' cgroup and its nearest ancestors */
    uint32_t levels;
    uint64_t count;
    int64_t read_ns;  /* when that was read */
    int64_t until_ns; /* how long the last rise counts */
} Throttle;

Throttle throttle_open(const Segment *segment);
void throttle_close(Throttle *throttle);

/* Asks the kernel, unless it was asked just now. True if that changes throttle_active(). */
bool throttle_refresh(Throttle *throttle, int64_t present_ns);

static inline bool throttle_active(const Throttle *throttle, int64_t present_ns)
{
    return present_ns < throttle->until_ns;
}
