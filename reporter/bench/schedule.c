#include "reporter/bench/schedule.h"

#include <math.h>

/* Long enough that its backgrounds add little, short enough that the machine hardly drifts. */
#define BATCH_S 0.12

/* An interval from fewer batches is wide for that reason alone. */
enum { FEWEST_BATCHES = 10, MOST_GROWTH = 8 };

uint32_t schedule_batch(uint64_t runs_wanted, uint64_t runs_done, double slowest_s)
{
    uint64_t by_time = slowest_s > 0 ? (uint64_t)round(BATCH_S / slowest_s) : 1;
    uint64_t left = runs_done < runs_wanted ? runs_wanted - runs_done : 1;
    uint64_t size = MAX(MIN(by_time, (runs_wanted + FEWEST_BATCHES / 4) / FEWEST_BATCHES), 1);
    return (uint32_t)MIN(size, left);
}

bool schedule_checkpoint(const Stopping *stopping, uint32_t rounds)
{
    return rounds >= MAX(stopping->checkpoint, FEWEST_BATCHES);
}

bool schedule_precise(Stopping *stopping, uint32_t rounds, double too_wide)
{
    if (stopping->checkpoint && too_wide <= 1)
        return true;
    double growth = fmin(fmax(1.2 * too_wide * too_wide, 1.5), MOST_GROWTH);
    stopping->checkpoint = (uint32_t)ceil(rounds * growth);
    return false;
}
