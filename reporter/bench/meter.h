/* Measures the machine in consecutive stretches, and waits for it to return to its background. */
#pragma once

#include "reporter/bench/execute.h"
#include "reporter/bench/stretch.h"
#include "reporter/source/attachment.h"

typedef struct {
    Attachment *attachment;
    Observer *observer;
    Executor *executor;
    Usages usages;
    Roster roster;
    Background background; /* the latest */
    int64_t tick_cost_ns, tick_span_ns;
    double leftover_s; /* how long the last settling took, beyond its least */
    Error fault;       /* why a stretch since it was last cleared is incomplete, or empty */
} Meter;

void meter_open(Meter *meter, Attachment *attachment, Observer *observer, Executor *executor);
void meter_close(Meter *meter);

/* Sets the zero, and measures a first background, which teaches what is usual. */
bool meter_begin(Meter *meter, Error *error);
/* The same for an attachment that has been opened again; it waits for quiet first. */
bool meter_resume(Meter *meter, Error *error);

/*
 * After a command or a hook: gives all since the last background in `during`, up to the moment when
 * the machine is quiet again, and measures the next, of `share` of that time. If the machine is not
 * quiet within --settle, the old background stays and `running` names what goes on.
 */
bool meter_settle(Meter *meter, double share, Stretch *during, Error *running, Error *error);

/* Lets what is not to be measured die away, and takes a new background; `thoroughly`, a long one.
 */
bool meter_pass_over(Meter *meter, bool thoroughly, Error *error);
