#include "reporter/throttle.h"

#include "common/cgroup.h"
#include "common/clock.h"

#include <string.h>

/* The kernel counts at the end of a quota's period, which lasts a second at most. */
#define ACTIVE_NS (1500 * NS_PER_MS)

#define READ_SPACING_NS (40 * NS_PER_MS)

Throttle throttle_open(const Segment *segment)
{
    char *directory = must(strndup(segment->data->cgroup, sizeof segment->data->cgroup));
    return (Throttle){directory, cgroup_count_throttles(directory)};
}

void throttle_close(Throttle *throttle)
{
    free(throttle->directory);
}

bool throttle_refresh(Throttle *throttle, int64_t present_ns)
{
    if (present_ns - throttle->read_ns < READ_SPACING_NS)
        return false;
    bool was_active = throttle_active(throttle, present_ns);
    uint64_t count = cgroup_count_throttles(throttle->directory);
    if (count > throttle->count)
        throttle->until_ns = present_ns + ACTIVE_NS;
    throttle->count = count;
    throttle->read_ns = present_ns;
    return throttle_active(throttle, present_ns) != was_active;
}
