#include "reporter/model/delta.h"

#include "common/clock.h"
#include "reporter/model/idle.h"

/* On a running CPU, the sum of /proc/stat's fields trails by two roundings and a tick. */
#define TICKS_OVERDUE_NS (25 * NS_PER_MS)

/* Two years. No counter gains this much in a sample, unless it ran backwards. */
#define MOST_GAIN (UINT64_C(1) << 56)

static const char *find_fault(const Snapshot *before, const Snapshot *now)
{
    bool soaked = now->tally[TALLY_SOAKED_NS] != before->tally[TALLY_SOAKED_NS];
    /* A container's /proc/stat may leave out a CPU that is plainly at work. */
    if (now->kernel.listed != before->kernel.listed || (!now->kernel.listed && !soaked))
        return "the CPU is offline";
    if (now->generation % 2 == 0)
        return "the burner is dead";
    if (now->generation != before->generation)
        return "the burner was restarted";
    if (now->displacements % 2 || now->displacements != before->displacements)
        return "the burner was moved off its CPU";
    return NULL;
}

/*
 * The steal clock tells of a stall only once it is over. Until then it looks like a task, but for
 * the ticks, which go on under a task and stop in a stall. It then falls whole into the next delta.
 */
static void defer_stall(const Snapshot *before, Snapshot *now, Delta *delta)
{
    int64_t ticked_ns = 0;
    for (int i = 0; i < KERNEL_RAN; i++)
        ticked_ns += delta->kernel_ns[i];
    now->ticked_at_ns = ticked_ns || !before->ticked_at_ns ? now->time_ns : before->ticked_at_ns;
    int64_t overdue_ns = MAX(delta->elapsed_ns - ticked_ns, now->time_ns - now->ticked_at_ns);
    if (!now->kernel.listed || delta->regime.unticked || delta->regime.throttled ||
        delta->kernel_ns[KERNEL_IDLE] > 0 || MIN(overdue_ns, delta->open_gap_ns) < TICKS_OVERDUE_NS)
        return;
    /* The burner times it better, unless a task had begun the gap. */
    bool all_of_gap = delta->open_gap_ns - overdue_ns < TICKS_OVERDUE_NS;
    int64_t stall_ns = MIN(all_of_gap ? delta->open_gap_ns : overdue_ns, delta_away_ns(delta));
    now->deferred_ns = stall_ns;
    delta->elapsed_ns -= stall_ns;
    delta->open_gap_ns = 0;
}

bool delta_between(const Snapshot *before, Snapshot *now, Regime regime, Delta *delta)
{
    if (!now->kernel.listed) /* It then has no run times, and its idle count stays 0. */
        regime.idle_source = IDLE_MEASURED;
    now->least_lag_ns = MIN(now->lag_ns, before->least_lag_ns);
    *delta = (Delta){.fault = find_fault(before, now),
                     .elapsed_ns = now->time_ns - before->time_ns + before->deferred_ns,
                     .regime = regime,
                     .open_gap_ns = MAX(now->lag_ns - now->least_lag_ns - SPIN_NS, 0)};
    for (int i = 0; i < TALLY_COUNT; i++) {
        /* Unsigned, so that a counter may wrap. One that ran backwards gives a huge gain. */
        uint64_t gain = now->tally[i] - before->tally[i];
        if (gain > MOST_GAIN)
            return false;
        delta->tally[i] = (int64_t)gain;
    }
    /* Idle plus iowait can step back a little. */
    for (int i = 0; i < KERNEL_COUNT && now->kernel.listed && before->kernel.listed; i++) {
        now->kernel.ns[i] = MAX(now->kernel.ns[i], before->kernel.ns[i]);
        delta->kernel_ns[i] = now->kernel.ns[i] - before->kernel.ns[i];
    }
    defer_stall(before, now, delta);
    idle_follow(before, now, delta);
    /* Only gross damage is to show here, never a clock that is a little off. */
    return delta->tally[TALLY_SOAKED_NS] <= 2 * delta->elapsed_ns + NS_PER_S;
}

int64_t delta_away_ns(const Delta *delta)
{
    const int64_t *tally = delta->tally;
    return MAX(delta->elapsed_ns - tally[TALLY_SOAKED_NS] - tally[TALLY_IRQ_NS] -
                   tally[TALLY_QUIET_NS],
               0);
}

void delta_add(Delta *sum, const Delta *part)
{
    if (sum->elapsed_ns == 0)
        sum->fault = part->fault;
    if (part->fault)
        return;
    sum->parts_precise = (sum->elapsed_ns == 0 || sum->parts_precise) &&
                         part->elapsed_ns >= SHORTEST_KERNEL_SPAN_NS && !idle_of(part).coarse;
    sum->elapsed_ns += part->elapsed_ns;
    for (int i = 0; i < TALLY_COUNT; i++)
        sum->tally[i] += part->tally[i];
    for (int i = 0; i < KERNEL_COUNT; i++)
        sum->kernel_ns[i] += part->kernel_ns[i];
    sum->timed_idle_ns += part->timed_idle_ns;
    sum->untimed_idle_ns += part->untimed_idle_ns;
    sum->idle_handlers_ns += part->idle_handlers_ns;
    sum->longest_gap_ns = MAX(sum->longest_gap_ns, part->longest_gap_ns);
    sum->open_gap_ns = part->open_gap_ns;
    bool throttled = sum->regime.throttled;
    sum->regime = part->regime;
    sum->regime.throttled |= throttled;
    sum->idled_lately |= part->idled_lately;
}
