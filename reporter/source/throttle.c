#include "reporter/source/throttle.h"

#include "common/base.h"
#include "common/clock.h"
#include "common/sys/cgroup.h"

#include <fcntl.h>
#include <string.h>

/* The kernel counts at the end of a quota's period, which lasts a second at most. */
#define ACTIVE_NS (1500 * NS_PER_MS)

/* So that a reader at 1 ms does not spend its time on these files. */
#define READ_SPACING_NS (40 * NS_PER_MS)

static uint64_t count_throttles(const Throttle *throttle)
{
    static const char key[] = "nr_throttled ";
    uint64_t count = 0;
    for (uint32_t i = 0; i < throttle->levels; i++) {
        char text[512] = "";
        const char *line =
            pread(throttle->fds[i], text, sizeof text - 1, 0) > 0 ? strstr(text, key) : NULL;
        count += line ? strtoull(line + strlen(key), NULL, 10) : 0;
    }
    return count;
}

Throttle throttle_open(const Segment *segment)
{
    Throttle throttle = {0};
    AUTO_FREE char *level = segment_cgroup(segment);
    /* The root cannot have a quota. */
    for (bool more = cgroup_exists(level);
         more && !cgroup_is_root(level) && throttle.levels < THROTTLE_LEVELS;
         more = cgroup_ascend(level)) {
        AUTO_FREE char *path = text_format("%s/cpu.stat", level);
        throttle.fds[throttle.levels++] = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
    throttle.count = count_throttles(&throttle);
    return throttle;
}

void throttle_close(Throttle *throttle)
{
    for (uint32_t i = 0; i < throttle->levels; i++)
        close_descriptor(&throttle->fds[i]);
}

bool throttle_refresh(Throttle *throttle, int64_t present_ns)
{
    if (present_ns - throttle->read_ns < READ_SPACING_NS)
        return false;
    bool was_active = throttle_active(throttle, present_ns);
    uint64_t count = count_throttles(throttle);
    if (count > throttle->count)
        throttle->until_ns = present_ns + ACTIVE_NS;
    throttle->count = count;
    throttle->read_ns = present_ns;
    return throttle_active(throttle, present_ns) != was_active;
}
