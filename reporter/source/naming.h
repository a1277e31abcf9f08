/* Gives each live reading, and the summary, its list of who had the time. */
#pragma once

#include "reporter/model/run.h"
#include "reporter/source/sampler.h"
#include "reporter/who/observer.h"

typedef struct {
    const Run *run;
    Observer *observer;
    Usages gathering; /* for the reading to come */
    Usages latest;
    WhoList total, regrouped;
} Naming;

/* What the observer is to be opened with for this run. */
WhoRequest naming_request(const Run *run);

/* From now on. */
void naming_open(Naming *naming, const Run *run, Observer *observer);
void naming_close(Naming *naming);

/* Right after a sample, and before its rows are made, for it adds to the deltas. */
void naming_collect(Naming *naming, Sampler *sampler);

/* From the reading's rows, before it is finished. */
void naming_fill(Naming *naming, Reading *reading);

/* The latest reading's list in another way. `index` is a row's, or CPU_ALL. */
const WhoList *naming_regroup(Naming *naming, const Reading *reading, WhoBy by, int index);
