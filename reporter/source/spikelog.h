/* --spikes: follows the burners' logs of gaps, and has the tracer say what ran in each. */
#pragma once

#include "reporter/source/sampler.h"
#include "reporter/who/tracer.h"

typedef struct SpikeCursor SpikeCursor;

typedef struct {
    int64_t raw_ns, monotonic_ns, real_ns;
} Moment;

typedef struct {
    const Sampler *sampler;
    Tracer *tracer; /* or NULL */
    int64_t least_ns;
    SpikeCursor *cursors;
    Moment polled;
    int64_t pause_ns; /* until the next poll: as long as the logs allow */
} SpikeLog;

/* From now on. */
SpikeLog spikelog_open(const Sampler *sampler, Tracer *tracer, int64_t least_ns);
void spikelog_close(SpikeLog *log);

void spikelog_poll(SpikeLog *log, Events *events);

/* On CLOCK_MONOTONIC. */
static inline int64_t spikelog_due_ns(const SpikeLog *log)
{
    return log->cursors ? log->polled.monotonic_ns + log->pause_ns : INT64_MAX;
}
