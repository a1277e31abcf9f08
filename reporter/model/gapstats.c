#include "reporter/model/gapstats.h"

#include "common/base.h"
#include "common/clock.h"
#include "common/segment/gaps.h"

#include <math.h>

void gapcounts_mark(GapCounts *counts, const Slot *slot)
{
    for (uint32_t i = 0; i < GAP_BUCKETS; i++)
        counts->buckets[i] = counter_get(&slot->histogram[i]);
}

void gapcounts_gain(GapCounts *counts, const Slot *slot)
{
    for (uint32_t i = 0; i < GAP_BUCKETS; i++)
        counts->buckets[i] = counter_get(&slot->histogram[i]) - counts->buckets[i];
}

static double percentile_us(const GapCounts *counts, const GapStats *stats, double fraction)
{
    uint64_t rank = (uint64_t)fmax(ceil(fraction * (double)stats->count), 1);
    uint32_t bucket = 0;
    for (uint64_t seen = 0; bucket < GAP_BUCKETS - 1; bucket++)
        if ((seen += counts->buckets[bucket]) >= rank)
            break;
    double middle_ns = (double)(gap_bucket_floor_ns(bucket) + gap_bucket_floor_ns(bucket + 1)) / 2;
    return MIN(middle_ns / NS_PER_US, stats->max_us);
}

GapStats gapstats_of(const GapCounts *counts, int64_t longest_ns)
{
    GapStats stats = {0, NAN, NAN, NAN, NAN, NAN};
    for (uint32_t i = 0; i < GAP_BUCKETS; i++)
        stats.count += counts->buckets[i];
    if (stats.count == 0)
        return stats;
    stats.max_us = (double)longest_ns / NS_PER_US;
    stats.min_us = percentile_us(counts, &stats, 0);
    stats.p50_us = percentile_us(counts, &stats, 0.5);
    stats.p99_us = percentile_us(counts, &stats, 0.99);
    stats.p999_us = percentile_us(counts, &stats, 0.999);
    return stats;
}
