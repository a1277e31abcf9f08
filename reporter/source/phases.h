/* Costs the phases between marks. It is a reader of its own, so marks never cut a reading short. */
#pragma once

#include "reporter/source/marks.h"
#include "reporter/source/sampler.h"
#include "reporter/who/observer.h"

typedef struct {
    Marks *marks; /* NULL while closed */
    const Run *run;
    Observer *observer;
    Sampler sampler;
    Usages usages;
    Phase present;           /* its name is empty between phases */
    int64_t *open_gaps_ns;   /* each CPU's, at its start */
    int64_t paused_until_ns; /* on CLOCK_MONOTONIC */
    bool sampled, failed;    /* for the marks that are being read */
    Events *events;
    Error *error;
} Phases;

/* Follows the CPUs of `like`, and adds phases that end to `events`. To be closed either way. */
bool phases_open(Phases *phases, Marks *marks, const Sampler *like, const Run *run,
                 Observer *observer, Events *events, Error *error);
void phases_close(Phases *phases);

/* Adds what to wait for. */
void phases_wake(const Phases *phases, Wake *wake);

/* Acts on the marks that have come. */
bool phases_poll(Phases *phases, Error *error);

/* Ends the present phase, if there is one. */
void phases_finish(Phases *phases);
