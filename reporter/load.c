#include "reporter/load.h"

#include "common/base.h"
#include "common/clock.h"

#include <sys/prctl.h>

void load_run(const Load *load, int64_t end_ns)
{
    prctl(PR_SET_TIMERSLACK, 1);
    for (int64_t now = 0; (now = clock_ns(CLOCK_MONOTONIC)) < end_ns;) {
        int64_t start_ns = now - (now - load->phase_ns) % load->period_ns;
        if (now - start_ns >= load->busy_ns) {
            struct timespec next = to_timespec(MIN(start_ns + load->period_ns, end_ns));
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
        }
    }
}
