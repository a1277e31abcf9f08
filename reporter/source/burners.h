/* The live feed: readings from running burners, on an interval. */
#pragma once

#include "reporter/source/naming.h"
#include "reporter/source/phases.h"
#include "reporter/source/spikelog.h"

typedef struct {
    Feed feed; /* first, so that a Feed is one of these */
    Sampler *sampler;
    Pacer pacer;
    Reading latest, summary;
    GapCounts *gap_zeros; /* NULL unless readings carry their gaps */

    /* Each is left zeroed unless the run asks for it. */
    Naming naming;
    SpikeLog spikes;
    Phases phases;
    Events events; /* since the latest reading */
    bool finished;
} BurnerFeed;

/*
 * Sets the zero, and starts run->interval_ns. `observer` is needed for names and for `marks`; both
 * may be NULL. To be closed whatever the result.
 */
bool burner_feed_open(BurnerFeed *live, Sampler *sampler, Run *run, Observer *observer,
                      Marks *marks, Error *error);
void burner_feed_close(BurnerFeed *live);
