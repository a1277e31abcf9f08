#include "reporter/model/events.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void events_clear(Events *events)
{
    for (uint32_t i = 0; i < events->phase_count; i++)
        who_free(&events->phases[i].who);
    free(events->spikes);
    free(events->phases);
    *events = (Events){0};
}

static int longest_first(const void *left, const void *right)
{
    double a = ((const Spike *)left)->length_us;
    double b = ((const Spike *)right)->length_us;
    return (a < b) - (a > b);
}

void events_add_spike(Events *events, const Spike *spike)
{
    if (events->spike_count == SPIKE_LIMIT) {
        qsort(events->spikes, SPIKE_LIMIT, sizeof *spike, longest_first);
        events->spikes_missed += events->spike_count /= 2;
        events_sort_spikes(events);
    }
    events->spikes = array_grow(events->spikes, events->spike_count, sizeof *spike);
    events->spikes[events->spike_count++] = *spike;
}

static void sum_into(Phase *sum, const Phase *phase)
{
    sum->elapsed_ns = MIN(sum->elapsed_ns, INT64_MAX - phase->elapsed_ns) + phase->elapsed_ns;
    sum->count += phase->count;
    sum->cpu_s += phase->cpu_s;
    sum->max_gap_us = fmax(sum->max_gap_us, phase->max_gap_us);
    if (phase->who.count == 0)
        return;
    who_add_all(&sum->who, &phase->who);
    who_merge_names(&sum->who);
    who_fold(&sum->who, 2 * PHASE_WHO_ROWS, 0);
}

void events_add_phase(Events *events, const Phase *phase)
{
    if (events->phase_count > PHASE_LIMIT) {
        sum_into(&events->phases[PHASE_LIMIT], phase);
        return;
    }
    events->phases = array_grow(events->phases, events->phase_count, sizeof *phase);
    Phase *copy = &events->phases[events->phase_count++];
    *copy = *phase;
    copy->who = (WhoList){0};
    who_copy(&copy->who, &phase->who);
    if (events->phase_count > PHASE_LIMIT)
        snprintf(copy->name, sizeof copy->name, PHASE_OVERFLOW);
}

void events_add_all(Events *events, const Events *more)
{
    events->spikes_missed += more->spikes_missed;
    for (uint32_t i = 0; i < more->spike_count; i++)
        events_add_spike(events, &more->spikes[i]);
    for (uint32_t i = 0; i < more->phase_count; i++)
        events_add_phase(events, &more->phases[i]);
}

void events_move(Events *events, Events *from)
{
    events_clear(events);
    *events = *from;
    *from = (Events){0};
}

static int by_start(const void *left, const void *right)
{
    int64_t a = ((const Spike *)left)->start_ns;
    int64_t b = ((const Spike *)right)->start_ns;
    return (a > b) - (a < b);
}

void events_sort_spikes(Events *events)
{
    if (events->spike_count)
        qsort(events->spikes, events->spike_count, sizeof *events->spikes, by_start);
}

static void sum_by_name(Events *totals, const Phase *phase)
{
    for (uint32_t i = 0; i < totals->phase_count; i++)
        if (strcmp(totals->phases[i].name, phase->name) == 0) {
            sum_into(&totals->phases[i], phase);
            return;
        }
    events_add_phase(totals, phase);
}

void events_sum_phases(Events *totals, const Events *events)
{
    for (uint32_t i = 0; i < events->phase_count; i++)
        sum_by_name(totals, &events->phases[i]);
}

void spike_add_cause(Spike *spike, WhoKind kind, int32_t pid, const char *name, double us)
{
    Cause cause = {kind, pid, .us = us};
    snprintf(cause.name, sizeof cause.name, "%s", name);
    text_make_printable(cause.name);
    for (Cause *known = spike->causes; known < spike->causes + spike->cause_count; known++)
        if (known->kind == kind && known->pid == pid && strcmp(known->name, cause.name) == 0) {
            known->us += us;
            return;
        }
    if (spike->cause_count < SPIKE_CAUSES) {
        spike->causes[spike->cause_count++] = cause;
        return;
    }
    Cause *rest = spike->causes;
    while (rest < spike->causes + SPIKE_CAUSES - 1 &&
           !(rest->kind == WHO_OTHER && strcmp(rest->name, WHO_REST) == 0))
        rest++;
    *rest = (Cause){WHO_OTHER, 0, WHO_REST, rest->us + us};
}
