#include "burner/stall.h"

#include "common/base.h"
#include "common/clock.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

/* More than a tick takes, and than it arrives early or late. */
#define TICK_SLACK_NS (200 * NS_PER_US)

/* The tick follows a clock that NTP slews, so its phase is good only for so long. */
#define PHASE_HOLDS_NS (200 * NS_PER_MS)

#define MOST_CREDIT_NS (20 * NS_PER_MS)

static bool in_guest(void)
{
#if defined(__x86_64__)
    unsigned int eax = 0;
    unsigned int ebx = 0;
    unsigned int features = 0;
    unsigned int edx = 0;
    return __get_cpuid(1, &eax, &ebx, &features, &edx) && features >> 31;
#else
    return false;
#endif
}

Ticks stall_ticks_here(void)
{
    return (Ticks){.period_ns = in_guest() ? tick_period_ns() : 0};
}

/* A gap that begins with a tick can be work that the tick set off, so only a later one counts. */
static bool tick_fell_due(const Ticks *ticks, const TickedGap *gap)
{
    int64_t since_ns = gap->start_ns + TICK_SLACK_NS - ticks->last_ns;
    return ticks->last_ns && since_ns < PHASE_HOLDS_NS &&
           gap->billed_ns > TICK_SLACK_NS + ticks->period_ns - since_ns % ticks->period_ns;
}

bool stall_recognize(Ticks *ticks, const TickedGap *gap)
{
    if (ticks->period_ns == 0)
        return false;
    if (gap->billed_ns < TICK_SLACK_NS) {
        if (gap->alone && gap->user_ns > 0)
            ticks->last_ns = gap->start_ns;
        return false;
    }
    bool in_kernel = gap->system_ns > 0;
    bool ticks_lost = gap->billed_ns > gap->system_ns + ticks->period_ns + TICK_SLACK_NS;
    if (ticks_lost || (!in_kernel && tick_fell_due(ticks, gap))) {
        ticks->credit_ns = MIN(ticks->credit_ns + gap->billed_ns, MOST_CREDIT_NS);
        return true;
    }
    /* Proven stalls vouch for as much time again, in gaps that no tick came to judge. */
    bool vouched = !in_kernel && ticks->credit_ns >= gap->billed_ns;
    if (vouched || in_kernel)
        ticks->credit_ns = MAX(ticks->credit_ns - gap->billed_ns, 0);
    return vouched;
}
