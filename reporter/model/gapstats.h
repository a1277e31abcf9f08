/* --gaps: the distribution of each CPU's interruptions over a run. */
#pragma once

#include "common/buffer.h"
#include "common/segment/slot.h"

typedef struct {
    uint64_t buckets[GAP_BUCKETS];
} GapCounts;

typedef struct {
    uint64_t count;
    double min_us, p50_us, p99_us, p999_us, max_us; /* NAN without gaps */
} GapStats;

/* Gives what the slot's histogram has gained since `zero`, and moves that on. */
void gapcounts_gain(GapCounts *zero, const Slot *slot, GapCounts *gain);

void gapcounts_add(GapCounts *sum, const GapCounts *part);

/* As a recording holds them: "BUCKET:COUNT,COUNT,...", with a new BUCKET after empty ones. */
void gapcounts_format(const GapCounts *counts, Buffer *out);
bool gapcounts_parse(const char *text, GapCounts *counts);

/* Percentiles are the middle of a bucket, so within 6%. So is the longest, if it is given as NAN.
 */
GapStats gapstats_of(const GapCounts *counts, double longest_us);
