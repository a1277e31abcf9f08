/* The cost of a command, as text or JSON. */
#pragma once

#include "reporter/buffer.h"
#include "reporter/command.h"
#include "reporter/estimate.h"
#include "reporter/session.h"

typedef struct {
    Estimate estimates[2];
    int status[2];
    Moments differences;
    Error shortfall; /* if not empty, why the costs are only lower bounds */
} CostResult;

void cost_report(Buffer *out, const Session *session, const Commands *commands,
                 const CostResult *result);
