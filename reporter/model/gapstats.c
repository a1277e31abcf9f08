#include "reporter/model/gapstats.h"

#include "common/base.h"
#include "common/clock.h"
#include "common/segment/gaps.h"

#include <math.h>

void gapcounts_gain(GapCounts *zero, const Slot *slot, GapCounts *gain)
{
    for (uint32_t i = 0; i < GAP_BUCKETS; i++) {
        gain->buckets[i] = counter_get(&slot->histogram[i]) - zero->buckets[i];
        zero->buckets[i] += gain->buckets[i];
    }
}

void gapcounts_add(GapCounts *sum, const GapCounts *part)
{
    for (uint32_t i = 0; i < GAP_BUCKETS; i++)
        sum->buckets[i] += part->buckets[i];
}

void gapcounts_format(const GapCounts *counts, Buffer *out)
{
    const char *separator = "";
    for (uint32_t i = 0; i < GAP_BUCKETS; i++) {
        if (counts->buckets[i] == 0)
            continue;
        buffer_text(out, separator);
        separator = ",";
        if (i == 0 || counts->buckets[i - 1] == 0) {
            buffer_number(out, i, 0, 0, "");
            buffer_text(out, ":");
        }
        buffer_number(out, (double)counts->buckets[i], 0, 0, "0");
    }
}

bool gapcounts_parse(const char *text, GapCounts *counts)
{
    enum { MOST_DIGITS = 15 };
    *counts = (GapCounts){0};
    for (uint64_t bucket = 0; *text;) {
        const char *start = text;
        uint64_t number = 0;
        while (*text >= '0' && *text <= '9' && text - start < MOST_DIGITS)
            number = number * 10 + (uint64_t)(*text++ - '0');
        if (text == start || (*text && *text != ':' && *text != ','))
            return false;
        if (*text == ':')
            bucket = number;
        else if (bucket < GAP_BUCKETS)
            counts->buckets[bucket++] = number;
        else
            return false;
        text += *text != '\0';
    }
    return true;
}

static double percentile_us(const GapCounts *counts, const GapStats *stats, double fraction)
{
    uint64_t rank = (uint64_t)fmax(ceil(fraction * (double)stats->count), 1);
    uint32_t bucket = 0;
    for (uint64_t seen = 0; bucket < GAP_BUCKETS - 1; bucket++)
        if ((seen += counts->buckets[bucket]) >= rank)
            break;
    double middle_ns = (double)(gap_bucket_floor_ns(bucket) + gap_bucket_floor_ns(bucket + 1)) / 2;
    return fmin(middle_ns / NS_PER_US, stats->max_us);
}

GapStats gapstats_of(const GapCounts *counts, double longest_us)
{
    GapStats stats = {0, NAN, NAN, NAN, NAN, NAN};
    for (uint32_t i = 0; i < GAP_BUCKETS; i++)
        stats.count += counts->buckets[i];
    if (stats.count == 0)
        return stats;
    stats.max_us = isnan(longest_us) ? percentile_us(counts, &stats, 1) : longest_us;
    stats.min_us = percentile_us(counts, &stats, 0);
    stats.p50_us = percentile_us(counts, &stats, 0.5);
    stats.p99_us = percentile_us(counts, &stats, 0.99);
    stats.p999_us = percentile_us(counts, &stats, 0.999);
    return stats;
}
