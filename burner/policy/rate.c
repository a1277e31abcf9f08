#include "burner/policy/rate.h"

#include "common/base.h"

Rate rate_between(Instant start, Instant end)
{
    double ns_per_cycle = (double)(end.ns - start.ns) / (double)MAX(end.cycles - start.cycles, 1);
    uint64_t value = (uint64_t)MAX(MIN(ns_per_cycle * (UINT64_C(1) << RATE_SHIFT), 0x1p62), 1);
    return (Rate){value, {value, value}};
}

void rate_follow(Rate *rate, Instant start, Instant end)
{
    uint64_t latest = rate_between(start, end).value;
    uint64_t low = MIN(rate->recent[0], rate->recent[1]);
    uint64_t high = MAX(rate->recent[0], rate->recent[1]);
    *rate = (Rate){MAX(low, MIN(high, latest)), {rate->recent[1], latest}};
}
