/* The live feed: readings from running burners, on an interval. */
#pragma once

#include "reporter/source/sampler.h"

typedef struct {
    Feed feed; /* first, so that a Feed is one of these */
    Sampler *sampler;
    Pacer pacer;
    Reading latest, summary;
    GapCounts *gap_zeros; /* NULL unless readings carry their gaps */
} BurnerFeed;

/* Sets the zero, and starts run->interval_ns. To be closed whatever the result. */
bool burner_feed_open(BurnerFeed *live, Sampler *sampler, Run *run, Error *error);
void burner_feed_close(BurnerFeed *live);
