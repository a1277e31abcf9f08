#include "reporter/source/phases.h"

#include <math.h>
#include <stdio.h>

/* Marks may have a tenth of our time, and what this long has saved up; so only a flood waits. */
#define BURST_NS (500 * NS_PER_MS)

bool phases_open(Phases *phases, Marks *marks, const Sampler *like, const Run *run,
                 Observer *observer, Events *events, Error *error)
{
    *phases = (Phases){marks, run, observer, .events = events,
                       .open_gaps_ns = must(calloc(run->count, sizeof(int64_t)))};
    observer->followers[FOLLOWER_PHASE] = &phases->usages;
    CpuSet cpus = run_cpus(run);
    return sampler_open(&phases->sampler, like->segment, &cpus, like->no_burn, error) &&
           sampler_begin(&phases->sampler, NS_PER_S, &(Pacer){0}, error);
}

void phases_close(Phases *phases)
{
    if (!phases->marks)
        return;
    phases->observer->followers[FOLLOWER_PHASE] = NULL;
    sampler_close(&phases->sampler);
    usages_clear(&phases->usages);
    who_free(&phases->present.who);
    free(phases->open_gaps_ns);
    phases->marks = NULL;
}

void phases_wake(const Phases *phases, Wake *wake)
{
    if (!phases->marks)
        return;
    if (clock_ns(CLOCK_MONOTONIC) < phases->paused_until_ns)
        wake_at(wake, phases->paused_until_ns);
    else
        wake_on(wake, phases->marks->fd, POLLIN);
}

/* A gap that spans a mark counts on either side for its part there. */
static double longest_gap_us(const Delta *delta, int64_t *open_ns)
{
    int64_t longest_ns = delta->longest_gap_ns;
    longest_ns -= longest_ns >= *open_ns ? *open_ns : 0;
    *open_ns = delta->open_gap_ns;
    return (double)MIN(MAX(longest_ns, *open_ns), delta->elapsed_ns) / NS_PER_US;
}

static void cost_present(Phases *phases)
{
    const Run *run = phases->run;
    Phase *phase = &phases->present;
    AUTO_FREE Row *rows = must(calloc(run->count, sizeof *rows));
    bool whole = true;
    usages_on_idle(&phases->usages, run, phases->sampler.deltas);
    for (uint32_t i = 0; i < run->count; i++) {
        const Delta *delta = &phases->sampler.deltas[i];
        rows[i] = row_compute((int)run->cpus[i].id, delta, &run->cpus[i].baseline, false);
        double gap_us = longest_gap_us(delta, &phases->open_gaps_ns[i]);
        whole &= rows[i].state != STATE_NONE;
        if (rows[i].state != STATE_OK || gap_us > phase->max_gap_us)
            phase->max_gap_us = rows[i].state == STATE_OK ? gap_us : NAN;
    }
    phase->elapsed_ns = whole_us(phases->sampler.monotonic_ns) - phase->start_ns;
    if (!whole) {
        phase->cpu_s = NAN;
        return;
    }
    phase->cpu_s =
        usages_name(&phases->usages, run->who_by, run->traced, rows, run->count, &phase->who);
    phase->cpu_s = round(phase->cpu_s * 1e6) / 1e6;
    who_merge_names(&phase->who);
    who_fold(&phase->who, PHASE_WHO_ROWS, 0);
    who_balance(&phase->who, phase->cpu_s, 1e-6);
}

static void take_mark(void *context, const char *name)
{
    Phases *phases = context;
    Phase *phase = &phases->present;
    if (!phases->sampled) {
        phases->sampled = true;
        phases->failed = !sampler_take(&phases->sampler, phases->error);
        observer_collect(phases->observer);
        cost_present(phases);
        usages_clear(&phases->usages);
    }
    if (*phase->name && !phases->failed)
        events_add_phase(phases->events, phase);
    who_clear(&phase->who);
    *phase = (Phase){.time_ns = whole_us(phases->sampler.real_ns),
                     .start_ns = whole_us(phases->sampler.monotonic_ns),
                     .count = 1,
                     .who = phase->who};
    snprintf(phase->name, sizeof phase->name, "%s", name);
}

bool phases_poll(Phases *phases, Error *error)
{
    if (!phases->marks || clock_ns(CLOCK_MONOTONIC) < phases->paused_until_ns)
        return true;
    int64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    phases->sampled = phases->failed = false;
    phases->error = error;
    marks_read(phases->marks, take_mark, phases);
    int64_t cost_ns = 10 * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
    phases->paused_until_ns =
        MAX(phases->paused_until_ns, clock_ns(CLOCK_MONOTONIC) - BURST_NS) + cost_ns;
    return !phases->failed;
}

void phases_finish(Phases *phases)
{
    Error ignored;
    phases->paused_until_ns = MIN(phases->paused_until_ns, clock_ns(CLOCK_MONOTONIC));
    if (!phases_poll(phases, &ignored) || !*phases->present.name)
        return;
    phases->sampled = false;
    take_mark(phases, "");
}
