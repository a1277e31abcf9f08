/* --gaps: the distribution of each CPU's interruptions over a run. */
#pragma once

#include "common/segment/slot.h"

typedef struct {
    uint64_t buckets[GAP_BUCKETS];
} GapCounts;

typedef struct {
    uint64_t count;
    double min_us, p50_us, p99_us, p999_us, max_us; /* NAN without gaps */
} GapStats;

/* Copies the slot's histogram, as a zero for later. */
void gapcounts_mark(GapCounts *counts, const Slot *slot);

/* Turns that zero into what the histogram has gained since. */
void gapcounts_gain(GapCounts *counts, const Slot *slot);

/* Percentiles are the middle of a bucket, so within 6%. */
GapStats gapstats_of(const GapCounts *counts, int64_t longest_ns);
