#include "reporter/cli/load.h"

#include "common/base.h"
#include "common/clock.h"

#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/timerfd.h>

/* Few enough that a slow guest sets them all before they are due. */
enum { MOST_TIMERS = 3000 };

/* Nobody waits for the timers, so they cost interrupts and no switches. */
static void run_storm(const Load *load, int64_t end_ns)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    static int timers[MOST_TIMERS];
    int poller = epoll_create1(0);
    int64_t count = 0;
    for (; count < MOST_TIMERS && (timers[count] = timerfd_create(CLOCK_MONOTONIC, 0)) >= 0;
         count++)
        epoll_ctl(poller, EPOLL_CTL_ADD, timers[count], &(struct epoll_event){EPOLLIN});
    for (int64_t now = 0; (now = clock_ns(CLOCK_MONOTONIC)) < end_ns;) {
        int64_t start_ns = now - now % load->period_ns + load->period_ns;
        sleep_until(start_ns);
        struct itimerspec due = {.it_value = to_timespec(start_ns + load->phase_ns)};
        /* A timer that is overdue when set would interrupt by itself, at many times the cost. */
        for (int64_t i = 0; i < count && clock_ns(CLOCK_MONOTONIC) < start_ns + load->phase_ns; i++)
            timerfd_settime(timers[i], TFD_TIMER_ABSTIME, &due, NULL);
    }
}

void load_run(const Load *load, int64_t end_ns)
{
    prctl(PR_SET_TIMERSLACK, 1);
    if (load->storm)
        run_storm(load, end_ns);
    for (int64_t now = 0; (now = clock_ns(CLOCK_MONOTONIC)) < end_ns;) {
        int64_t start_ns = now - (now - load->phase_ns) % load->period_ns;
        if (now - start_ns >= load->busy_ns)
            sleep_until(MIN(start_ns + load->period_ns, end_ns));
    }
}
