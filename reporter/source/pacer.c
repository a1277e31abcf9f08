#include "reporter/source/pacer.h"

#include "common/base.h"
#include "common/clock.h"
#include "common/signals.h"

#include <poll.h>

/*
 * Longer than the default interval, which so costs no extra wake-up. It also bounds the delay of
 * a signal that comes just before we sleep.
 */
#define LOOK_AROUND_NS (1250 * NS_PER_MS)

Pacer pacer_start(int64_t interval_ns)
{
    return (Pacer){interval_ns, clock_ns(CLOCK_MONOTONIC) + interval_ns};
}

static void sleep_until(int64_t due_ns, int wake_fd)
{
    int64_t present_ns = clock_ns(CLOCK_MONOTONIC);
    int64_t length_ns = MAX(MIN(due_ns - present_ns, LOOK_AROUND_NS), 0);
    struct timespec length = to_timespec(length_ns);
    struct timespec end = to_timespec(present_ns + length_ns);
    if (wake_fd >= 0)
        ppoll(&(struct pollfd){wake_fd, POLLIN, 0}, 1, &length, NULL);
    else
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}

bool pacer_due(Pacer *pacer, int64_t present_ns)
{
    int64_t late_ns = present_ns - pacer->due_ns;
    /* After a hold-up, skip to a point of the grid far enough ahead for a sound reading. */
    if (late_ns >= 0)
        pacer->due_ns +=
            (1 + (late_ns + pacer->interval_ns / 2) / pacer->interval_ns) * pacer->interval_ns;
    return late_ns >= 0;
}

Next pacer_wait(Pacer *pacer, int wake_fd)
{
    if (!signals_stop_requested())
        sleep_until(pacer->due_ns, wake_fd);
    if (signals_stop_requested())
        return NEXT_STOPPED;
    return pacer_due(pacer, clock_ns(CLOCK_MONOTONIC)) ? NEXT_READY : NEXT_WOKEN;
}
