#include "reporter/source/burners.h"

#include "common/segment/gaps.h"

#include <math.h>

static void compute(const Run *run, const Delta *deltas, bool last, Reading *reading)
{
    for (uint32_t i = 0; i < run->count; i++) {
        Row *row = &reading->cpus[i];
        *row =
            row_compute((int)run->cpus[i].id, &deltas[i], &run->cpus[i].baseline, run->score_basis);
        double open_us = (double)deltas[i].open_gap_ns / NS_PER_US;
        if (last && open_us > row->value[COLUMN_MAX_GAP])
            row->value[COLUMN_MAX_GAP] = open_us;
    }
    reading->calibrated = !isnan(run_noise_pct(run));
}

static void collect_gaps(BurnerFeed *live)
{
    for (uint32_t i = 0; live->gap_zeros && i < live->sampler->count; i++) {
        gapcounts_gain(&live->gap_zeros[i], live->sampler->probes[i].slot, &live->latest.gaps[i]);
        gapcounts_add(&live->summary.gaps[i], &live->latest.gaps[i]);
    }
}

static void collect_spikes(BurnerFeed *live)
{
    if (live->spikes.cursors)
        spikelog_poll(&live->spikes, &live->events);
    events_sort_spikes(&live->events);
}

/* Sees to spikes and marks until it has sampled, or something else wakes it. */
static Next await_sample(BurnerFeed *live, int wake_fd, Error *error)
{
    for (;;) {
        Wake wake = {0};
        wake_on(&wake, wake_fd, POLLIN);
        wake_at(&wake, spikelog_due_ns(&live->spikes));
        phases_wake(&live->phases, &wake);
        Next step = sampler_wait(live->sampler, &live->pacer, &wake, error);
        if (step != NEXT_WOKEN)
            return step;
        if (clock_ns(CLOCK_MONOTONIC) >= spikelog_due_ns(&live->spikes))
            spikelog_poll(&live->spikes, &live->events);
        if (!phases_poll(&live->phases, error))
            return NEXT_FAILED;
        if (wake.fds[0].revents || !wake.came)
            return NEXT_WOKEN;
    }
}

static Next next(Feed *feed, int wake_fd, bool last, const Reading **reading, Error *error)
{
    BurnerFeed *live = (BurnerFeed *)feed;
    Sampler *sampler = live->sampler;
    int64_t start_ns = sampler->monotonic_ns;
    Next step = await_sample(live, wake_fd, error);
    if (step != NEXT_READY)
        return step;
    if (feed->run->has_who)
        naming_collect(&live->naming, sampler);
    if (!phases_poll(&live->phases, error))
        return NEXT_FAILED;
    collect_spikes(live);

    Reading *latest = &live->latest;
    latest->start_ns = whole_us(start_ns);
    latest->time_ns = live->summary.time_ns = whole_us(sampler->real_ns);
    latest->elapsed_ns = whole_us(sampler->elapsed_ns);
    live->summary.elapsed_ns += latest->elapsed_ns;
    if (!feed->run->gaps_at_end)
        collect_gaps(live);
    events_move(&latest->events, &live->events);
    memcpy(latest->phase, live->phases.present.name, sizeof latest->phase);
    compute(feed->run, sampler->deltas, last, latest);
    if (feed->run->has_who)
        naming_fill(&live->naming, latest);
    reading_finish(latest);
    *reading = latest;
    return NEXT_READY;
}

static const Reading *summary(Feed *feed)
{
    BurnerFeed *live = (BurnerFeed *)feed;
    if (feed->run->gaps_at_end)
        collect_gaps(live);
    compute(feed->run, live->sampler->sums, true, &live->summary);
    who_copy(&live->summary.who, &live->naming.total);
    reading_finish(&live->summary);
    return &live->summary;
}

static void note_unread_gaps(const Sampler *sampler, Events *events)
{
    for (const Probe *probe = sampler->probes; probe < sampler->probes + sampler->count; probe++) {
        uint64_t latest = counter_get(&probe->slot->tally[TALLY_GAPS]);
        double length_us =
            (double)gaps_longest_between(probe->slot, probe->zero.tally[TALLY_GAPS], latest) /
            NS_PER_US;
        if (length_us > events->unread_gap_us) {
            events->unread_gap_us = length_us;
            events->unread_gap_cpu = probe->cpu;
        }
    }
}

static const Events *last_events(Feed *feed)
{
    BurnerFeed *live = (BurnerFeed *)feed;
    if (!live->finished) {
        note_unread_gaps(live->sampler, &live->events);
        phases_finish(&live->phases);
        collect_spikes(live);
    }
    live->finished = true;
    return &live->events;
}

static void set_interval(Feed *feed, int64_t interval_ns)
{
    feed->run->interval_ns = interval_ns;
    ((BurnerFeed *)feed)->pacer = pacer_start(interval_ns);
}

static const WhoList *regroup(Feed *feed, WhoBy by, int index)
{
    BurnerFeed *live = (BurnerFeed *)feed;
    return naming_regroup(&live->naming, &live->latest, by, index);
}

bool burner_feed_open(BurnerFeed *live, Sampler *sampler, Run *run, Observer *observer,
                      Marks *marks, Error *error)
{
    *live = (BurnerFeed){{run, next, summary, .last_events = last_events,
                          .set_interval = set_interval, .regroup = run->has_who ? regroup : NULL},
                         sampler,
                         .latest = reading_open(run->count, run->has_gaps),
                         .summary = reading_open(run->count, run->has_gaps)};
    /* A first look at /proc is slow, and is kept out of the first reading. */
    if (run->has_who)
        observer_collect(observer);
    if ((marks &&
         !phases_open(&live->phases, marks, sampler, run, observer, &live->events, error)) ||
        !sampler_begin(sampler, run->interval_ns, &live->pacer, error))
        return false;
    if (run->has_who)
        naming_open(&live->naming, run, observer);
    if (run->spike_ns)
        live->spikes = spikelog_open(sampler, observer->tracer, run->spike_ns);
    live->summary.start_ns = whole_us(sampler->monotonic_ns);
    live->gap_zeros = run->has_gaps ? must(calloc(run->count, sizeof(GapCounts))) : NULL;
    for (uint32_t i = 0; run->has_gaps && i < run->count; i++)
        gapcounts_gain(&live->gap_zeros[i], sampler->probes[i].slot, &live->latest.gaps[i]);
    return true;
}

void burner_feed_close(BurnerFeed *live)
{
    naming_close(&live->naming);
    spikelog_close(&live->spikes);
    phases_close(&live->phases);
    events_clear(&live->events);
    reading_close(&live->latest);
    reading_close(&live->summary);
    free(live->gap_zeros);
}
