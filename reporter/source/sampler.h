/* Read and reset: each sample gives what the slots gained, and moves only this reader's zero. */
#pragma once

#include "common/segment/segment.h"
#include "common/sys/cpulock.h"
#include "reporter/model/delta.h"
#include "reporter/source/kernelstat.h"
#include "reporter/source/pacer.h"
#include "reporter/source/throttle.h"

typedef struct {
    const Slot *slot; /* all zero for a CPU without a burner */
    uint32_t cpu;
    Snapshot zero;
    Snapshot next; /* what the zero becomes once the sample is complete */
    bool has_unseen_burner, had_unseen_burner; /* now, and at any check since the zero */
} Probe;

typedef struct {
    const Segment *segment; /* its data is NULL if no set runs */
    bool no_burn;
    CpuLocks locks;          /* with `no_burn` */
    uint32_t quota_parkings; /* at the zero */
    KernelStat kernel;
    Throttle throttle;
    uint32_t count;
    Probe *probes;
    Delta *deltas;        /* of the latest sample, one for each probe */
    int64_t time_ns;      /* when that was */
    int64_t real_ns;      /* the same by the calendar */
    int64_t monotonic_ns; /* and by CLOCK_MONOTONIC */
    int64_t elapsed_ns;   /* and how long after the one before */
    Delta *sums;          /* of all samples since sampler_begin() */
    int64_t sum_elapsed_ns;
    int64_t suspended_ns; /* since boot */
    int64_t quickest_ns;  /* the least that reading all counters has taken */
    bool zero_spoilt;
} Sampler;

/*
 * Follows the `cpus` of the segment. With `no_burn`, it goes by the kernel's counters, and takes
 * from the segment only what its burners have used, if it has any. To be closed whatever the
 * result.
 */
bool sampler_open(Sampler *sampler, const Segment *segment, const CpuSet *cpus, bool no_burn,
                  Error *error);
void sampler_close(Sampler *sampler);

/* Sets the zero, and starts `pacer` on the interval. */
bool sampler_begin(Sampler *sampler, int64_t interval_ns, Pacer *pacer, Error *error);

void sampler_clear_sums(Sampler *sampler);

/* Samples now. */
bool sampler_take(Sampler *sampler, Error *error);

/* Samples when the pacer says, unless `wake` or a signal comes first. */
Next sampler_wait(Sampler *sampler, Pacer *pacer, Wake *wake, Error *error);

/* The same, but never NEXT_WOKEN. */
Next sampler_next(Sampler *sampler, Pacer *pacer, Error *error);
