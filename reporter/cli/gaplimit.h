/* --max-gap: whether any interruption of a run was longer than a limit. */
#pragma once

#include "reporter/model/run.h"

typedef struct {
    Feed feed; /* first, so that a Feed is one of these; it passes readings on unchanged */
    int64_t limit_ns;
    double longest_us;
    int cpu; /* where that was */
    uint64_t readings, blind_readings;
} GapLimit;

GapLimit gaplimit_open(Feed *source, int64_t limit_ns);

/* Once the run is over: the exit status, with the reason in `error` unless it is 0. */
int gaplimit_verdict(GapLimit *limit, Error *error);
