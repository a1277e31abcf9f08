/* One run of a command, as a shell would make it, followed until its orphans have ended too. */
#pragma once

#include "reporter/bench/capture.h"
#include "reporter/bench/children.h"
#include "reporter/bench/input.h"
#include "reporter/bench/plan.h"
#include "reporter/source/phases.h"

enum { STATUS_TIMED_OUT = 124 };

typedef struct {
    int status; /* as a shell gives it */
    bool timed_out;
    double wall_s;     /* until the command itself ended */
    double rusage_s;   /* user plus system, its orphans' included */
    double orphans_s;  /* their part, which `time` does not see */
    double peak_bytes; /* of its largest process */
    double operations; /* NAN if they are not counted, or were not found */
    Error running;     /* the names of orphans that outlasted --settle */
} Execution;

typedef struct {
    const Plan *plan;
    Input *inputs; /* one for each command; those that share a source use the first's */
    Capture capture;
    Phases *phases; /* seen to while we wait */
    Children children;
    bool signal_passed_on; /* a run got it, and its status is the answer */
    int signal;            /* that asked us to stop, or 0 */
} Executor;

/* To be closed whatever the result. */
bool executor_open(Executor *executor, const Plan *plan, Phases *phases, Error *error);
void executor_close(Executor *executor);

/* If the command cannot be started, the status is 126 or 127. A command that fails is no error. */
bool execute(Executor *executor, uint32_t command, bool awaits_orphans, Execution *run,
             Error *error);

/* A shell line with no input. What it leaves running is its own affair. */
bool execute_line(Executor *executor, const char *line, Execution *run, Error *error);

/* Sees to marks meanwhile. A signal ends it early. */
bool executor_pause(Executor *executor, int64_t length_ns, Error *error);
