#include "reporter/pacer.h"

#include "common/clock.h"
#include "reporter/signals.h"

#include <poll.h>
#include <sys/timerfd.h>

/* Longer than the default interval, which so costs no extra wake-up. */
#define LOOK_AROUND_NS (1250 * NS_PER_MS)

bool pacer_open(Pacer *pacer, Error *error)
{
    *pacer = (Pacer){.timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)};
    return pacer->timer_fd >= 0 || fail_errno(error, "cannot create a timer");
}

void pacer_close(Pacer *pacer)
{
    close_descriptor(&pacer->timer_fd);
}

void pacer_start(Pacer *pacer, int64_t interval_ns)
{
    pacer->interval_ns = interval_ns;
    pacer->last_ns = now_ns();
    struct itimerspec grid = {to_timespec(interval_ns), to_timespec(interval_ns)};
    timerfd_settime(pacer->timer_fd, 0, &grid, NULL);
}

Pace pacer_wait(Pacer *pacer, int wake_fd)
{
    struct pollfd sources[] = {{pacer->timer_fd, POLLIN, 0}, {wake_fd, POLLIN, 0}};
    struct timespec patience = to_timespec(LOOK_AROUND_NS);
    sigset_t mask;
    signals_block(&mask);
    if (!signals_stop_requested())
        ppoll(sources, COUNT_OF(sources), pacer->interval_ns > NS_PER_S ? &patience : NULL, &mask);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    if (signals_stop_requested())
        return PACE_STOP;

    uint64_t expirations = 0;
    if (!sources[0].revents || read(pacer->timer_fd, &expirations, sizeof expirations) < 0)
        return PACE_WOKEN;
    /* After a hold-up, the next point of the grid may be too near for a sound reading. */
    int64_t present_ns = now_ns();
    if (present_ns - pacer->last_ns < pacer->interval_ns / 2)
        return PACE_WOKEN;
    pacer->last_ns = present_ns;
    return PACE_DUE;
}
