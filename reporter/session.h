/* A reporter's hold on a running set: the segment, the pace, and the latest reading. */
#pragma once

#include "config/options.h"
#include "reporter/model/reading.h"
#include "reporter/source/pacer.h"
#include "reporter/source/sampler.h"

typedef struct {
    const Options *options;
    Segment segment;
    CpuSet cpus; /* those reported on */
    Sampler sampler;
    Pacer pacer;
    Baseline *baselines;       /* one for each of the sampler's probes */
    bool calibration_outdated; /* a stored one is for an older burn loop */
    Delta *sums;               /* the same, since session_begin() */
    int64_t sum_elapsed_ns;
    Reading reading;
} Session;

typedef enum { STEP_SAMPLED, STEP_WOKEN, STEP_STOPPED, STEP_FAILED } Step;

/* To be closed whatever the result. */
bool session_open(Session *session, const Options *options, Error *error);

/* If the set ends with us, waits until it has. */
void session_close(Session *session);

/* Sets the zero and starts the interval. */
bool session_begin(Session *session, int64_t interval_ns, Error *error);

/* Samples now. */
bool session_sample(Session *session, Error *error);

/* Samples at the end of the interval, unless `wake_fd` (or -1) or a signal comes first. */
Step session_wait(Session *session, int wake_fd, Error *error);

/* The same, but never STEP_WOKEN. */
Step session_next(Session *session, Error *error);

/* Readings of the latest sample, and of all since the beginning. Valid until the next is made. */
const Reading *session_reading(Session *session);
const Reading *session_summary(Session *session);

/* The calibration's noise as a mean over the CPUs, or NAN unless all are calibrated. */
double session_noise_pct(const Session *session);
