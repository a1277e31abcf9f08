/* How many runs make a batch, and when there have been enough. Pure. */
#pragma once

#include "reporter/bench/estimate.h"

/* `slowest_s` is the longest that any command's run takes, or 0 while that is not known. */
uint32_t schedule_batch(uint64_t runs_wanted, uint64_t runs_done, double slowest_s);

/*
 * Stopping as soon as an interval looks narrow favours lucky moments. So it is looked at only at
 * checkpoints, each set beforehand from the spread up to the one before. Starts zeroed.
 */
typedef struct {
    uint32_t checkpoint; /* in rounds */
} Stopping;

bool schedule_checkpoint(const Stopping *stopping, uint32_t rounds);

/* At a checkpoint, given the most by which any interval is wider than wanted, as a factor. */
bool schedule_precise(Stopping *stopping, uint32_t rounds, double too_wide);
