/* A run of any length in a bounded number of bins, with its peaks kept. */
#pragma once

#include "reporter/model/reading.h"

enum { TIMELINE_BINS = 1024, TIMELINE_LANES = 256 };

/* The busiest moment of a CPU, or of neighbouring ones, in a bin. */
typedef struct {
    float peak_pct; /* NAN without a reading */
    bool coarse;
} Cell;

typedef struct {
    int64_t start_ns, end_ns;     /* on CLOCK_MONOTONIC */
    double sums[COLUMN_COUNT];    /* of the total's figures, times seconds */
    double seconds[COLUMN_COUNT]; /* in which each was known */
    double peak_pct, max_gap_us;  /* NAN where unknown */
    bool coarse, incomplete;      /* for some CPU at some time */
    WhoList who;                  /* by name alone */
    Cell cells[TIMELINE_LANES];
} Bin;

/* Starts zeroed. */
typedef struct {
    Bin bins[TIMELINE_BINS];
    uint32_t count;
    uint64_t readings;
    uint32_t doublings; /* a bin holds two to this power of readings */
} Timeline;

/* How many of a reading's rows share a lane. */
static inline uint32_t timeline_lane_rows(uint32_t rows)
{
    return (rows + TIMELINE_LANES - 1) / TIMELINE_LANES;
}

void timeline_add(Timeline *timeline, const Reading *reading);
void timeline_free(Timeline *timeline);
