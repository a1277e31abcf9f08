#include "reporter/cli/gaplimit.h"

#include <inttypes.h>
#include <math.h>

static void note_gap(GapLimit *limit, int cpu, double length_us)
{
    if (length_us > limit->longest_us) {
        limit->longest_us = length_us;
        limit->cpu = cpu;
    }
}

static void note_spikes(GapLimit *limit, const Events *events)
{
    note_gap(limit, (int)events->unread_gap_cpu, events->unread_gap_us);
    for (uint32_t i = 0; i < events->spike_count; i++)
        note_gap(limit, (int)events->spikes[i].cpu, events->spikes[i].length_us);
}

static void note_rows(GapLimit *limit, const Reading *reading)
{
    for (const Row *row = reading->cpus; row < reading->cpus + reading->count; row++)
        note_gap(limit, row->cpu, row->value[COLUMN_MAX_GAP]);
}

static Next next(Feed *feed, int wake_fd, bool last, const Reading **reading, Error *error)
{
    GapLimit *limit = (GapLimit *)feed;
    Next step = feed->source->next(feed->source, wake_fd, last, reading, error);
    if (step != NEXT_READY)
        return step;
    bool blind = false;
    for (uint32_t i = 0; i < (*reading)->count; i++)
        blind |= isnan((*reading)->cpus[i].value[COLUMN_MAX_GAP]);
    limit->readings++;
    limit->blind_readings += blind;
    note_rows(limit, *reading);
    note_spikes(limit, &(*reading)->events);
    return step;
}

GapLimit gaplimit_open(Feed *source, int64_t limit_ns)
{
    return (GapLimit){{source->run, next, feed_pass_summary, source}, limit_ns};
}

int gaplimit_verdict(GapLimit *limit, Error *error)
{
    Feed *origin = feed_origin(&limit->feed);
    note_spikes(limit, origin->last_events(origin));
    if (limit->readings > 0)
        note_rows(limit, origin->summary(origin));
    double limit_us = (double)limit->limit_ns / NS_PER_US;
    if (limit->longest_us > limit_us) {
        error_set(error, 0, "CPU %d was interrupted for %.1f us; the limit is %.15g us", limit->cpu,
                  limit->longest_us, limit_us);
        return EXIT_EXCEEDED;
    }
    if (limit->readings > 0 && limit->blind_readings == 0)
        return EXIT_SUCCESS;
    error_set(error, 0,
              "cannot tell whether a gap was over %.15g us: burners were watching every CPU in "
              "%" PRIu64 " of %" PRIu64 " readings",
              limit_us, limit->readings - limit->blind_readings, limit->readings);
    return EXIT_UNDECIDED;
}
