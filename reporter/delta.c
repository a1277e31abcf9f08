#include "reporter/delta.h"

#include "common/clock.h"

/* Timing an interval takes a witness at both ends, so keep sending them for a while. */
#define WITNESS_FOR_NS (60 * NS_PER_S)

static const char *find_fault(const Mark *before, const Mark *now)
{
    bool soaked = now->tally[TALLY_SOAKED_NS] != before->tally[TALLY_SOAKED_NS];
    /* A container's /proc/stat may leave out a CPU that is plainly at work. */
    if (now->kernel.listed != before->kernel.listed || (!now->kernel.listed && !soaked))
        return "the CPU is offline";
    if (now->lives % 2 == 0)
        return "the burner is dead";
    if (now->lives != before->lives)
        return "the burner was restarted";
    if (now->absences % 2 || now->absences != before->absences)
        return "the burner was moved off its CPU";
    return NULL;
}

/* Run times and the counters beside them lag, which alone must not pass for idling. */
static int64_t idle_beyond_doubt_ns(const Delta *delta, int64_t rest_ns, int lagging_steps)
{
    int64_t doubt_ns = lagging_steps * KERNEL_STEP_NS + delta->elapsed_ns / 1000;
    bool idled = delta->throttled || delta->kernel_ns[KERNEL_IDLE] > 0 || rest_ns > doubt_ns;
    return idled ? MAX(rest_ns, 0) : 0;
}

static void time_idling(const Mark *before, Mark *now, Delta *delta)
{
    int64_t rest_ns =
        idle_beyond_doubt_ns(delta, delta->elapsed_ns - delta->kernel_ns[KERNEL_RAN], 2);
    /* Without a witness at the start, the run times may include some from before it. */
    if (now->witnessed && before->witnessed)
        delta->timed_idle_ns = rest_ns;
    else if (delta->throttled)
        delta->untimed_idle_ns = delta_away_ns(delta);
    else
        delta->untimed_idle_ns = MAX(delta->kernel_ns[KERNEL_IDLE], now->witnessed ? rest_ns : 0);

    bool held = delta->throttled ||
                delta_kernel_idle_ns(delta) > (delta->tally[TALLY_NAPPED_NS] ? KERNEL_STEP_NS : 0);
    now->held_at_ns = held ? now->time_ns : before->held_at_ns;
    bool held_lately = now->held_at_ns && now->time_ns - now->held_at_ns < WITNESS_FOR_NS;
    /* Idling that no tick caught came in pieces shorter than a tick, each ended by a turn. */
    int64_t lost_steps = (delta->elapsed_ns - delta->tally[TALLY_SOAKED_NS]) / KERNEL_STEP_NS;
    bool may_hide = rest_ns > 0 && lost_steps > 2 &&
                    now->kernel.turns - before->kernel.turns >= (uint64_t)lost_steps;
    delta->wants_witness = delta->idle_source == IDLE_FROM_SWITCHES && !delta->fault &&
                           delta->elapsed_ns >= SHORTEST_KERNEL_SPAN_NS &&
                           (held_lately || may_hide);
}

bool delta_between(const Mark *before, Mark *now, Delta *delta)
{
    *delta = (Delta){.fault = find_fault(before, now),
                     .elapsed_ns = now->time_ns - before->time_ns,
                     .irq_accounted = now->kernel.irq_accounted,
                     .idle_source = now->kernel.idle_source,
                     .throttled = now->throttled};
    for (int i = 0; i < TALLY_COUNT; i++) {
        /* Unsigned, so that a counter may wrap. One that ran backwards gives a huge gain. */
        uint64_t gain = now->tally[i] - before->tally[i];
        if (gain > UINT64_C(1) << 56)
            return false;
        delta->tally[i] = (int64_t)gain;
    }
    /* Idle plus iowait can step back a little. */
    for (int i = 0; i < KERNEL_COUNT && now->kernel.listed && before->kernel.listed; i++) {
        now->kernel.ns[i] = MAX(now->kernel.ns[i], before->kernel.ns[i]);
        delta->kernel_ns[i] = now->kernel.ns[i] - before->kernel.ns[i];
    }
    if (delta->idle_source == IDLE_FROM_SWITCHES || delta->idle_source == IDLE_SAMPLED)
        time_idling(before, now, delta);
    bool idled = delta->kernel_ns[KERNEL_IDLE] > 0 && delta->tally[TALLY_NAPPED_NS] == 0;
    now->idled_at_ns = idled ? now->time_ns : before->idled_at_ns;
    delta->idled_lately = now->idled_at_ns && now->time_ns - now->idled_at_ns < NS_PER_S;
    return delta->tally[TALLY_SOAKED_NS] <= 2 * delta->elapsed_ns + NS_PER_S;
}

int64_t delta_away_ns(const Delta *delta)
{
    const int64_t *tally = delta->tally;
    return MAX(delta->elapsed_ns - tally[TALLY_SOAKED_NS] - tally[TALLY_IRQ_NS] -
                   tally[TALLY_HIDDEN_NS] - tally[TALLY_UNBILLED_NS],
               0);
}

int64_t delta_kernel_idle_ns(const Delta *delta)
{
    const int64_t *kernel = delta->kernel_ns;
    if (delta->idle_source == IDLE_MEASURED)
        return kernel[KERNEL_IDLE];
    if (delta->idle_source != IDLE_FROM_RUN_TIME)
        return delta->timed_idle_ns + delta->untimed_idle_ns;
    int64_t rest_ns = delta->elapsed_ns - kernel[KERNEL_RAN] - kernel[KERNEL_STEAL] -
                      (delta->irq_accounted ? kernel[KERNEL_IRQ] : 0);
    return idle_beyond_doubt_ns(delta, rest_ns, delta->irq_accounted ? 4 : 2);
}

void delta_add(Delta *sum, const Delta *part)
{
    if (sum->elapsed_ns == 0)
        sum->fault = part->fault;
    if (part->fault)
        return;
    sum->elapsed_ns += part->elapsed_ns;
    for (int i = 0; i < TALLY_COUNT; i++)
        sum->tally[i] += part->tally[i];
    for (int i = 0; i < KERNEL_COUNT; i++)
        sum->kernel_ns[i] += part->kernel_ns[i];
    sum->timed_idle_ns += part->timed_idle_ns;
    sum->untimed_idle_ns += part->untimed_idle_ns;
    sum->longest_gap_ns = MAX(sum->longest_gap_ns, part->longest_gap_ns);
    sum->irq_accounted = part->irq_accounted;
    sum->idle_source = part->idle_source;
    sum->throttled |= part->throttled;
    sum->idled_lately |= part->idled_lately;
}
