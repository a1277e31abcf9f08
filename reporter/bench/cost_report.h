/* The cost of a command, as text or JSON. */
#pragma once

#include "common/buffer.h"
#include "reporter/bench/cost.h"
#include "reporter/bench/estimate.h"

typedef struct {
    Estimate estimates[2];
    int status[2];
    Moments differences;
    Error shortfall; /* if not empty, why the costs are only lower bounds */
} CostResult;

void cost_report(Buffer *out, const Run *run, const CostOptions *options, const CostResult *result);
