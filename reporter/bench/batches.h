/* Runs one command's batch with its hooks, and adds it to the result. */
#pragma once

#include "reporter/bench/meter.h"
#include "reporter/bench/result.h"

typedef struct {
    Result *result;
    Executor executor;
    Meter meter;
    double shell_wall_s;
    double hook_leftover_s[HOOKS];
    bool set_up; /* so that --cleanup is due */
} Runner;

/* Whether a failed run or a signal has ended the series. */
static inline bool runner_stopped(const Runner *runner)
{
    return runner->result->failure.command || runner->executor.signal;
}

/* For --setup and --cleanup: once for each line that differs. */
bool runner_hook_all(Runner *runner, Hook hook, Error *error);

/* Measures the start of a shell, if any command needs one. */
bool runner_time_shell(Runner *runner, Error *error);

bool runner_warm_up(Runner *runner, uint32_t command, uint64_t run, Error *error);

/* `shape` gives the round, the number of runs, and whether the burners are away. */
bool runner_batch(Runner *runner, uint32_t command, const Batch *shape, Error *error);
