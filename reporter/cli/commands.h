/* The job of dtop -- COMMAND: what the whole machine spent on commands. */
#pragma once

#include "reporter/bench/plan.h"
#include "reporter/output/sink.h"
#include "reporter/source/marks.h"
#include "reporter/source/starter.h"

/* `marks` may be NULL. Returns the exit status: that of a run that failed, a gate's, or dtop's own.
 */
int cost_commands(const Plan *plan, SetRequest request, Marks *marks, Sink *sink, Error *error);
