/* Reads the slots and the kernel's counters as of one moment, and sets them against the zero. */
#pragma once

#include "reporter/source/sampler.h"

/* The kernel's counters and the slots must be of one moment, to well within a step. A scan that
 * takes this much longer than twice the quickest was held up in between. */
#define HELD_UP_NS (KERNEL_STEP_NS / 2)

/* One pass over the counters. A sample nearly always takes one, and is the last of them. */
typedef struct {
    int64_t time_ns, real_ns, monotonic_ns, suspended_ns;
    uint32_t quota_parkings;
    bool held_up, plausible;
    bool burners_live; /* each has run since the zero, so the launcher lives too */
} Scan;

/* Fills in each probe's `next` and its delta. `flush_all`: make every CPU switch tasks first. */
bool scan_counters(Sampler *sampler, bool flush_all, Scan *scan, Error *error);
