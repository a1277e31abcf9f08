#include "reporter/model/idle.h"

#include "common/clock.h"

/* Timing an interval takes a flush at both ends, so keep flushing for a while. */
#define FLUSH_FOR_NS (60 * NS_PER_S)

/* Run times lag by a tick, and the steal and interrupt counters beside them by a step each. */
#define RUN_TIME_LAG_NS (2 * KERNEL_STEP_NS)

/* The lag alone must not pass for idling, nor the 0.1% by which the scheduler's clock may differ.
 */
static int64_t beyond_doubt_ns(const Delta *delta, int64_t rest_ns)
{
    int64_t doubt_ns =
        RUN_TIME_LAG_NS * (1 + delta->regime.irq_accounted) + delta->elapsed_ns / 1000;
    bool idled = delta->regime.throttled || delta->kernel_ns[KERNEL_IDLE] > 0 || rest_ns > doubt_ns;
    return idled ? MAX(rest_ns, 0) : 0;
}

/* By the kernel's account. */
static int64_t kernel_idle_ns(const Delta *delta)
{
    const int64_t *kernel = delta->kernel_ns;
    if (delta->regime.idle_source == IDLE_MEASURED)
        return kernel[KERNEL_IDLE];
    if (delta->regime.idle_source != IDLE_FROM_RUN_TIME)
        return delta->timed_idle_ns + delta->untimed_idle_ns;
    return beyond_doubt_ns(delta, delta->elapsed_ns - kernel[KERNEL_RAN] - kernel[KERNEL_STEAL] -
                                      (delta->regime.irq_accounted ? kernel[KERNEL_IRQ] : 0));
}

static int64_t briefly_slept_ns(const Delta *delta)
{
    return MAX(delta->tally[TALLY_SLEPT_NS] - delta->tally[TALLY_LONG_SLEPT_NS], 0);
}

/* The burner's probes can tip the kernel's count over a step. */
bool idle_held_back(const Delta *delta)
{
    int64_t slept_ns = briefly_slept_ns(delta);
    return delta->regime.throttled ||
           kernel_idle_ns(delta) > (slept_ns ? slept_ns + KERNEL_STEP_NS : 0);
}

static void follow_switches(const Snapshot *before, Snapshot *now, Delta *delta)
{
    int64_t rest_ns = beyond_doubt_ns(delta, delta->elapsed_ns - delta->kernel_ns[KERNEL_RAN]);
    /* Without a flush at the start, the run times may include some from before it. */
    if (now->flushed && before->flushed)
        delta->timed_idle_ns = rest_ns;
    else if (delta->regime.throttled)
        delta->untimed_idle_ns = delta_away_ns(delta);
    else
        delta->untimed_idle_ns = MAX(delta->kernel_ns[KERNEL_IDLE], now->flushed ? rest_ns : 0);

    now->held_at_ns = idle_held_back(delta) ? now->time_ns : before->held_at_ns;
    bool held_lately = now->held_at_ns && now->time_ns - now->held_at_ns < FLUSH_FOR_NS;
    /* Idling that no tick caught came in pieces shorter than a tick, each ended by a turn. */
    int64_t away_ns = delta_away_ns(delta);
    bool may_hide =
        rest_ns > 0 && away_ns > RUN_TIME_LAG_NS &&
        now->kernel.turns - before->kernel.turns >= (uint64_t)(away_ns / KERNEL_STEP_NS);
    delta->wants_flush = delta->regime.idle_source == IDLE_FROM_SWITCHES && !delta->fault &&
                         delta->elapsed_ns >= SHORTEST_KERNEL_SPAN_NS && (held_lately || may_hide);
}

void idle_follow(const Snapshot *before, Snapshot *now, Delta *delta)
{
    if (delta->regime.idle_source >= IDLE_FROM_SWITCHES)
        follow_switches(before, now, delta);
    bool idled = delta->kernel_ns[KERNEL_IDLE] > 0 && delta->tally[TALLY_SLEPT_NS] == 0;
    now->idled_at_ns = idled ? now->time_ns : before->idled_at_ns;
    delta->idled_lately = now->idled_at_ns && now->time_ns - now->idled_at_ns < NS_PER_S;
}

/* Short sleeps are timed better by the burner. Any other idling only the kernel can time. */
Idle idle_of(const Delta *delta)
{
    int64_t slept_ns = delta->tally[TALLY_SLEPT_NS];
    int64_t long_slept_ns = delta->tally[TALLY_LONG_SLEPT_NS];
    int64_t away_ns = delta_away_ns(delta);
    /* Each reading may hold a step of the kernel's idle count, and so their sum many. */
    if (delta->parts_precise)
        return (Idle){MIN(slept_ns, away_ns)};
    int64_t tolerance_ns = delta->elapsed_ns / PRECISE_TO_ONE_IN;
    bool by_kernel = idle_held_back(delta) || long_slept_ns > tolerance_ns;
    Idle idle = {by_kernel ? MAX(kernel_idle_ns(delta), briefly_slept_ns(delta)) : slept_ns};
    idle.ns = MIN(idle.ns, away_ns);
    /* What the tasks' run times leave holds the handlers that hit no task. */
    if (by_kernel && delta->regime.idle_source != IDLE_MEASURED && !delta->regime.irq_accounted)
        idle.ns -= MIN(delta->idle_handlers_ns, idle.ns);
    /* Even sleeps that are well timed take from the score. */
    idle.coarse = by_kernel || slept_ns > MAX(tolerance_ns, SPIN_NS);
    if (delta->elapsed_ns < SHORTEST_KERNEL_SPAN_NS &&
        (idle.coarse || (delta->idled_lately && away_ns > tolerance_ns)))
        idle.unknown = "the burner is held back and the interval is under 50 ms";
    else if (MIN(idle.ns, delta->untimed_idle_ns) - briefly_slept_ns(delta) >
             MAX(tolerance_ns, KERNEL_STEP_NS))
        idle.unknown = "the burner is held back and this kernel only samples idle time";
    return idle;
}
