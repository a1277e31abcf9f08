#include "reporter/source/pacer.h"

#include "common/base.h"
#include "common/clock.h"
#include "common/signals.h"

/*
 * Longer than the default interval, which so costs no extra wake-up. It also bounds the delay of
 * a signal that comes just before we sleep.
 */
#define LONGEST_WAIT_NS (1250 * NS_PER_MS)

Pacer pacer_start(int64_t interval_ns)
{
    return (Pacer){interval_ns, clock_ns(CLOCK_MONOTONIC) + interval_ns};
}

void wake_sleep(Wake *wake, int64_t due_ns)
{
    int64_t present_ns = clock_ns(CLOCK_MONOTONIC);
    int64_t end_ns =
        MIN(MIN(due_ns, wake->at_ns ? wake->at_ns : due_ns), present_ns + LONGEST_WAIT_NS);
    struct timespec length = to_timespec(MAX(end_ns - present_ns, 0));
    /* A poll may end a thousandth late, and so is for descriptors only. */
    if (wake->count > 1 || (wake->count == 1 && wake->fds[0].fd >= 0))
        wake->came = ppoll(wake->fds, wake->count, &length, NULL) > 0;
    else
        sleep_until(end_ns);
    wake->came |= end_ns == wake->at_ns && clock_ns(CLOCK_MONOTONIC) >= end_ns;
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

Next pacer_wait(Pacer *pacer, Wake *wake)
{
    if (!signals_stop_requested())
        wake_sleep(wake, pacer->due_ns);
    if (signals_stop_requested())
        return NEXT_STOPPED;
    return pacer_due(pacer, clock_ns(CLOCK_MONOTONIC)) ? NEXT_READY : NEXT_WOKEN;
}
