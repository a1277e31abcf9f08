#include "reporter/source/burners.h"

#include <math.h>

static const Reading *compute(const BurnerFeed *live, const Delta *deltas, bool last,
                              Reading *reading)
{
    const Run *run = live->feed.run;
    for (uint32_t i = 0; i < run->count; i++) {
        Row *row = &reading->cpus[i];
        *row =
            row_compute((int)run->cpus[i].id, &deltas[i], &run->cpus[i].baseline, run->score_basis);
        double open_us = (double)deltas[i].open_gap_ns / NS_PER_US;
        if (last && open_us > row->value[COLUMN_MAX_GAP])
            row->value[COLUMN_MAX_GAP] = open_us;
    }
    reading->calibrated = !isnan(run_noise_pct(run));
    reading_finish(reading);
    return reading;
}

/* To the microsecond, as the formats write them. */
static int64_t whole_us(int64_t ns)
{
    return ns - ns % NS_PER_US;
}

static Next next(Feed *feed, int wake_fd, bool last, const Reading **reading, Error *error)
{
    BurnerFeed *live = (BurnerFeed *)feed;
    Sampler *sampler = live->sampler;
    int64_t start_ns = sampler->monotonic_ns;
    Next step = sampler_wait(sampler, &live->pacer, wake_fd, error);
    if (step != NEXT_READY)
        return step;
    Reading *latest = &live->latest;
    latest->start_ns = whole_us(start_ns);
    latest->time_ns = live->summary.time_ns = whole_us(sampler->real_ns);
    latest->elapsed_ns = whole_us(sampler->elapsed_ns);
    live->summary.elapsed_ns += latest->elapsed_ns;
    for (uint32_t i = 0; live->gap_zeros && i < sampler->count; i++) {
        gapcounts_gain(&live->gap_zeros[i], sampler->probes[i].slot, &latest->gaps[i]);
        gapcounts_add(&live->summary.gaps[i], &latest->gaps[i]);
    }
    *reading = compute(live, sampler->deltas, last, latest);
    return NEXT_READY;
}

static const Reading *summary(Feed *feed)
{
    BurnerFeed *live = (BurnerFeed *)feed;
    return compute(live, live->sampler->sums, true, &live->summary);
}

static void set_interval(Feed *feed, int64_t interval_ns)
{
    feed->run->interval_ns = interval_ns;
    ((BurnerFeed *)feed)->pacer = pacer_start(interval_ns);
}

bool burner_feed_open(BurnerFeed *live, Sampler *sampler, Run *run, Error *error)
{
    *live = (BurnerFeed){{run, next, summary, set_interval},
                         sampler,
                         .latest = reading_open(run->count, run->has_gaps),
                         .summary = reading_open(run->count, run->has_gaps)};
    if (!sampler_begin(sampler, run->interval_ns, &live->pacer, error))
        return false;
    live->summary.start_ns = whole_us(sampler->monotonic_ns);
    live->gap_zeros = run->has_gaps ? must(calloc(run->count, sizeof(GapCounts))) : NULL;
    for (uint32_t i = 0; run->has_gaps && i < run->count; i++)
        gapcounts_gain(&live->gap_zeros[i], sampler->probes[i].slot, &live->latest.gaps[i]);
    return true;
}

void burner_feed_close(BurnerFeed *live)
{
    reading_close(&live->latest);
    reading_close(&live->summary);
    free(live->gap_zeros);
}
