/* --baseline: the costs in an earlier result of -o json. */
#pragma once

#include "reporter/bench/result.h"

/* Gives each outcome its stored cost. Refuses a result from another kind of machine. */
bool baseline_load(const char *path, Result *result, Error *error);
