#include "reporter/source/spikelog.h"

#include "common/segment/gaps.h"
#include "common/segment/spikes.h"

#include <math.h>

/* Each poll is an interruption itself, so they come only as often as keeps the logs this empty. */
#define MOST_FILL 0.25
#define SHORTEST_PAUSE_NS (2 * NS_PER_MS)
#define LONGEST_PAUSE_NS (250 * NS_PER_MS)

struct SpikeCursor {
    uint64_t next[SPIKE_RINGS];
    uint64_t counted; /* by the histogram, from the least length's bucket up */
};

static Moment moment_now(void)
{
    Moment moment;
    int tries = 8;
    do
        moment = (Moment){now_ns(), clock_ns(CLOCK_MONOTONIC), clock_ns(CLOCK_REALTIME)};
    while (now_ns() - moment.raw_ns > 2 * NS_PER_US && --tries);
    return moment;
}

static uint64_t count_from(const Slot *slot, int64_t least_ns)
{
    uint64_t count = 0;
    for (uint32_t bucket = gap_bucket((uint64_t)least_ns); bucket < GAP_BUCKETS; bucket++)
        count += counter_get(&slot->histogram[bucket]);
    return count;
}

SpikeLog spikelog_open(const Sampler *sampler, Tracer *tracer, int64_t least_ns)
{
    SpikeCursor *cursors = must(calloc(sampler->count, sizeof *cursors));
    for (uint32_t i = 0; i < sampler->count; i++) {
        const Slot *slot = sampler->probes[i].slot;
        for (int ring = 0; ring < SPIKE_RINGS; ring++)
            cursors[i].next[ring] = atomic_load(&slot->spikes[ring].logged);
        cursors[i].counted = count_from(slot, least_ns);
    }
    return (SpikeLog){sampler, tracer, least_ns, cursors, moment_now(), 8 * SHORTEST_PAUSE_NS};
}

void spikelog_close(SpikeLog *log)
{
    free(log->cursors);
}

/* NTP slews the one clock against the other, so their offset is interpolated between two polls. */
static int64_t to_monotonic_ns(const Moment *before, const Moment *now, int64_t raw_ns)
{
    double rate = (double)(now->monotonic_ns - before->monotonic_ns) /
                  (double)MAX(now->raw_ns - before->raw_ns, NS_PER_US);
    int64_t ago_ns = now->raw_ns - raw_ns;
    int64_t within_ns = MAX(MIN(ago_ns, now->raw_ns - before->raw_ns), 0);
    return now->monotonic_ns - (int64_t)((double)within_ns * rate) - (ago_ns - within_ns);
}

/* Makes the causes add up to the length, with what the burner alone can say for the rest. */
static void explain(const SpikeLog *log, GapEvidence evidence, Spike *spike)
{
    static const Cause by_burner[] = {[GAP_UNSEEN] = {WHO_OTHER, 0, WHO_UNEXPLAINED},
                                      [GAP_QUIET] = {WHO_OTHER, 0, "hypervisor"},
                                      [GAP_INTERRUPTED] = {WHO_IRQ, 0, "an interrupt"},
                                      [GAP_SWITCHED] = {WHO_TASK, 0, "a task"}};
    static const Cause outside_handlers = {WHO_OTHER, 0, "entry, exit or hypervisor"};
    bool traced = log->tracer && tracer_explain(log->tracer, spike);
    double named_us = 0;
    bool lacks_task = evidence == GAP_SWITCHED;
    for (uint32_t i = 0; i < spike->cause_count; i++) {
        named_us += spike->causes[i].us;
        lacks_task &= spike->causes[i].kind != WHO_TASK;
    }

    double rest_us = spike->length_us;
    for (Cause *cause = spike->causes; cause < spike->causes + spike->cause_count; cause++) {
        cause->us = floor(10 * cause->us * fmin(spike->length_us / named_us, 1)) / 10;
        rest_us -= cause->us;
    }
    const Cause *rest = !traced || evidence == GAP_QUIET ? &by_burner[evidence]
                        : lacks_task                     ? &by_burner[GAP_UNSEEN]
                                                         : &outside_handlers;
    if (rest_us >= 1)
        spike_add_cause(spike, rest->kind, 0, rest->name, round(10 * rest_us) / 10);
}

static void add_spike(const SpikeLog *log, const Moment *now, uint32_t cpu, LoggedGap gap,
                      Events *events)
{
    int64_t start_ns = to_monotonic_ns(&log->polled, now, gap.end_ns - gap.length_ns);
    Spike spike = {whole_us(start_ns + now->real_ns - now->monotonic_ns), whole_us(start_ns), cpu,
                   .length_us = round((double)gap.length_ns / 100) / 10};
    explain(log, gap.evidence, &spike);
    events_add_spike(events, &spike);
}

/* Returns how full the fullest ring was. */
static double poll_cpu(const SpikeLog *log, const Moment *now, uint32_t index, Events *events)
{
    const Probe *probe = &log->sampler->probes[index];
    SpikeCursor *cursor = &log->cursors[index];
    uint64_t counted = count_from(probe->slot, log->least_ns);
    uint64_t most = 0;
    uint64_t lost = 0;
    uint64_t seen = 0;
    for (uint32_t i = spikes_ring_of(log->least_ns); i < SPIKE_RINGS; i++) {
        const SpikeRing *ring = &probe->slot->spikes[i];
        uint64_t logged = atomic_load(&ring->logged);
        uint64_t fresh = logged - cursor->next[i];
        uint64_t kept = MIN(fresh, SPIKE_RING_SIZE);
        most = MAX(most, fresh);
        lost += fresh - kept;
        for (; kept > 0; kept--) {
            LoggedGap gap;
            bool whole = spikes_read(ring, logged - kept, now->raw_ns, &gap);
            lost += !whole;
            seen +=
                whole && gap_bucket((uint64_t)gap.length_ns) >= gap_bucket((uint64_t)log->least_ns);
            if (whole && gap.length_ns >= log->least_ns)
                add_spike(log, now, probe->cpu, gap, events);
        }
        cursor->next[i] = logged;
    }
    /* What a ring lost may have been too short to count; the histogram knows. */
    uint64_t due = counted - cursor->counted;
    events->spikes_missed += MIN(lost, due - MIN(due, seen));
    cursor->counted = counted;
    return (double)most / SPIKE_RING_SIZE;
}

void spikelog_poll(SpikeLog *log, Events *events)
{
    Moment now = moment_now();
    double fill = log->tracer ? tracer_fill(log->tracer) : 0;
    for (uint32_t i = 0; i < log->sampler->count; i++)
        fill = fmax(fill, poll_cpu(log, &now, i, events));
    double allowed_ns = (double)(now.raw_ns - log->polled.raw_ns) * MOST_FILL / fmax(fill, 1e-3);
    log->pause_ns = MAX((int64_t)fmin(allowed_ns, LONGEST_PAUSE_NS), SHORTEST_PAUSE_NS);
    log->polled = now;
}
