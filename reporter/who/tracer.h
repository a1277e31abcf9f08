/* The BPF program in the kernel: loading it, and collecting its sums. It ends with our descriptors.
 */
#pragma once

#include "reporter/model/events.h"
#include "reporter/who/usage.h"

typedef struct {
    CpuSet cpus;
    bool threads, cgroups; /* the groupings that will be asked for, beyond processes */
    bool descendants;      /* mark ours as `own` */
    int64_t spike_ns;      /* keep the causes of interruptions this long; or 0 */
} WhoRequest;

typedef struct Tracer Tracer;

/* NULL if it cannot be loaded. */
Tracer *tracer_open(const WhoRequest *request, Error *error);
void tracer_close(Tracer *tracer);

/* Adds all time since the last call. */
void tracer_collect(Tracer *tracer, Usages *usages);

/* Adds what ran during the spike to its causes. False if that is no longer known. */
bool tracer_explain(const Tracer *tracer, Spike *spike);

/* The largest share of any CPU's memory of causes that has been filled since the last call. */
double tracer_fill(Tracer *tracer);
