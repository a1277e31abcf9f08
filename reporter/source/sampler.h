/* Read and reset: each sample gives what the slots gained, and moves only this reader's zero. */
#pragma once

#include "common/segment/segment.h"
#include "reporter/model/delta.h"
#include "reporter/source/kernelstat.h"
#include "reporter/source/throttle.h"

typedef struct {
    const Slot *slot;
    uint32_t cpu;
    Snapshot zero;
    Snapshot next; /* what the zero becomes once the sample is complete */
} Probe;

typedef struct {
    const Segment *segment;
    KernelStat kernel;
    Throttle throttle;
    uint32_t count;
    Probe *probes;
    Delta *deltas;        /* of the latest sample, one for each probe */
    int64_t time_ns;      /* when that was */
    int64_t real_ns;      /* the same by the calendar */
    int64_t elapsed_ns;   /* and how long after the one before */
    int64_t suspended_ns; /* since boot */
    int64_t quickest_ns;  /* the least that reading all counters has taken */
    bool zero_spoilt;
} Sampler;

/* Follows the `cpus` of the segment. To be closed whatever the result. */
bool sampler_open(Sampler *sampler, const Segment *segment, const CpuSet *cpus, Error *error);
void sampler_close(Sampler *sampler);

/* Fails unless the set still runs and its segment is whole. */
bool sampler_check(const Sampler *sampler, Error *error);

/* Sets the zero for samples that will be about `interval_ns` apart. */
bool sampler_zero(Sampler *sampler, int64_t interval_ns, Error *error);
bool sampler_take(Sampler *sampler, Error *error);

/* For the last sample of a run: a gap that is still open counts now, as it never will later. */
void sampler_close_gaps(Sampler *sampler);
