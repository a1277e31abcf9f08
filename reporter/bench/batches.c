#include "reporter/bench/batches.h"

#include "reporter/model/stats.h"

#include <inttypes.h>
#include <math.h>

/* The length of the background after a batch, as a share of the batch. A lone run needs more. */
#define BACKGROUND_SHARE 0.1
#define LONE_BACKGROUND_SHARE 0.5
/* The steal clock's steps blur a batch with a longer stall than both of these. */
#define STALL_S 0.02
#define STALL_SHARE 0.05

enum { SHELL_STARTS = 15, MOST_TRIES = 3 };

static bool run_hook(Runner *runner, const Command *command, Hook hook, Error *error)
{
    Execution run;
    if (!execute_line(&runner->executor, command->hooks[hook], &run, error))
        return false;
    return run.status == 0 || runner->executor.signal ||
           fail(error, "--%s failed with exit status %d: %s", hook_names[hook], run.status,
                command->hooks[hook]);
}

bool runner_hook_all(Runner *runner, Hook hook, Error *error)
{
    const Plan *plan = runner->result->plan;
    for (const Command *command = plan->commands; command < plan->commands + plan->count;
         command++) {
        bool due = command->hooks[hook];
        for (const Command *earlier = plan->commands; due && earlier < command; earlier++)
            due = strcmp(earlier->hooks[hook], command->hooks[hook]) != 0;
        if (due && !run_hook(runner, command, hook, error))
            return false;
    }
    return true;
}

bool runner_time_shell(Runner *runner, Error *error)
{
    if (runner->result->plan->options->shell_lines.count == 0)
        return true;
    double used_s[SHELL_STARTS];
    double walls_s[SHELL_STARTS];
    for (int i = 0; i < SHELL_STARTS; i++) {
        Execution run;
        if (!execute_line(&runner->executor, "", &run, error))
            return false;
        used_s[i] = run.rusage_s;
        walls_s[i] = run.wall_s;
    }
    runner->result->shell_s = median(used_s, SHELL_STARTS);
    runner->shell_wall_s = median(walls_s, SHELL_STARTS);
    return true;
}

/* Without burners there is no meter, so the wait is as long as it was with them. */
static bool wait_blindly(Runner *runner, double length_s, Error *error)
{
    return executor_pause(&runner->executor, (int64_t)(length_s * NS_PER_S), error);
}

static bool hook_around_run(Runner *runner, const Command *command, Hook hook, bool metered,
                            Error *error)
{
    if (!command->hooks[hook])
        return true;
    if (!run_hook(runner, command, hook, error))
        return false;
    if (!metered)
        return wait_blindly(runner, runner->hook_leftover_s[hook], error);
    bool quiet = meter_pass_over(&runner->meter, false, error);
    runner->hook_leftover_s[hook] = runner->meter.leftover_s;
    return quiet;
}

/* Notes a failure that ends the series. */
static bool run_once(Runner *runner, uint32_t index, uint64_t number, bool in_warm_up,
                     Execution *run, Error *error)
{
    Result *result = runner->result;
    const Command *command = &result->plan->commands[index];
    bool ran = execute(&runner->executor, index, !outcome_is_lower_bound(&result->outcomes[index]),
                       run, error);
    bool counts = !ran || !result->plan->options->ignore_failure;
    if (run->status && counts && !runner->executor.signal)
        result->failure = (Failure){command, number, in_warm_up, run->timed_out, run->status};
    if (command->by_shell)
        run->rusage_s -= result->shell_s;
    if (!ran || runner_stopped(runner) || !result->plan->counts_operations || run->operations > 0 ||
        run->status)
        return ran;
    return fail(error,
                "--per-match found no count above 0 in the output of %srun %" PRIu64 " of %s",
                in_warm_up ? "warm-up " : "", number, command->label);
}

bool runner_warm_up(Runner *runner, uint32_t command, uint64_t run, Error *error)
{
    const Plan *plan = runner->result->plan;
    const Command *own = &plan->commands[command];
    bool last = run == plan->options->warmup && command + 1 == plan->count;
    Execution execution;
    return hook_around_run(runner, own, HOOK_PREPARE, false, error) &&
           (runner_stopped(runner) || run_once(runner, command, run, true, &execution, error)) &&
           hook_around_run(runner, own, HOOK_CONCLUDE, false, error) &&
           (!last || runner_stopped(runner) || meter_pass_over(&runner->meter, false, error));
}

/* A batch that has been run, and may yet be given up. */
typedef struct {
    Batch batch;
    double doubt_s[NAME_LIMIT];
    uint64_t failures;
    int status; /* of its last run */
    Error running;
} Attempt;

static bool run_all(Runner *runner, uint32_t command, uint32_t wanted, Attempt *attempt,
                    Error *error)
{
    Outcome *outcome = &runner->result->outcomes[command];
    const Plan *plan = runner->result->plan;
    Batch *batch = &attempt->batch;
    outcome->walls_s = must(realloc(outcome->walls_s, (outcome->runs + wanted) * sizeof(double)));
    outcome->rusages_s =
        must(realloc(outcome->rusages_s, (outcome->runs + wanted) * sizeof(double)));
    for (; batch->runs < wanted && !runner_stopped(runner); batch->runs++) {
        Execution run;
        if (!run_once(runner, command, ++outcome->started, false, &run, error))
            return false;
        batch->elapsed_s += run.wall_s;
        run.wall_s = fmax(run.wall_s - outcome->command->by_shell * runner->shell_wall_s, 0);
        batch->wall_s += outcome->walls_s[outcome->runs + batch->runs] = run.wall_s;
        batch->rusage_s += outcome->rusages_s[outcome->runs + batch->runs] = run.rusage_s;
        batch->orphans_s += run.orphans_s;
        batch->operations += plan->counts_operations ? fmax(run.operations, 0)
                             : plan->options->per    ? (double)plan->options->per
                                                     : NAN;
        outcome->peak_bytes = fmax(outcome->peak_bytes, run.peak_bytes);
        attempt->failures += run.status != 0;
        attempt->status = run.status;
        if (*run.running.text)
            attempt->running = run.running;
    }
    return true;
}

/* Handlers that hit the command are in its rusage, but the tracer names them apart. */
static double own_share(const Series *series)
{
    double own_s = 0;
    double rusage_s = 0;
    for (const Batch *batch = series->batches; batch < series->batches + series->count; batch++) {
        own_s += batch->own_s;
        rusage_s += batch->rusage_s;
    }
    return rusage_s > 0 ? fmin(fmax(own_s / rusage_s, 0), 1) : 1;
}

static bool measure(Runner *runner, const Outcome *outcome, Attempt *attempt, Error *error)
{
    const Result *result = runner->result;
    Meter *meter = &runner->meter;
    Batch *batch = &attempt->batch;
    batch->least_s = result->covering ? batch->rusage_s : 0;
    if (batch->unburnt) {
        batch->own_s = batch->rusage_s * own_share(&outcome->series);
        batch->leftover_s = outcome->series.batches[outcome->series.count - 1].leftover_s;
        return wait_blindly(runner, batch->leftover_s, error);
    }
    const Background before = meter->background;
    double share = result->plan->runs > 1 ? BACKGROUND_SHARE : LONE_BACKGROUND_SHARE;
    Stretch during;
    if (!meter_settle(meter, runner_stopped(runner) ? 0 : share, &during, &attempt->running, error))
        return false;

    batch->leftover_s = meter->leftover_s;
    /* An earlier run's orphan that lives on is a background too, though it descends from us. */
    during.own_s -= meter->background.sum.own_s / meter->background.sum.span_s * during.span_s;

    /* Without the tracer, the rest holds the command's own time, and its rusage takes that out. */
    double shell_s =
        outcome->command->by_shell && result->covering ? result->shell_s * batch->runs : 0;
    batch->own_s = result->machine.traced ? during.own_s - shell_s : batch->least_s;
    during.used_s[NAME_REST] -= result->machine.traced ? 0 : batch->own_s + shell_s;
    batch_subtract(batch, &during, &before, &meter->background, attempt->doubt_s);
    return true;
}

static void keep(const Runner *runner, const Attempt *attempt, Outcome *outcome)
{
    Series *series = &outcome->series;
    if (series->count == 0)
        memcpy(series->doubt_s, attempt->doubt_s, sizeof series->doubt_s);
    series->batches = array_grow(series->batches, series->count, sizeof(Batch));
    series->batches[series->count++] = attempt->batch;
    outcome->runs += attempt->batch.runs;
    if (runner_stopped(runner))
        outcome->status = attempt->status;
    else
        outcome->failures += attempt->failures;

    double settle_s = to_seconds(runner->result->plan->options->settle_ns);
    if (*attempt->running.text && runner->executor.signal)
        error_set(&outcome->shortfall, 0, "still running: %s", attempt->running.text);
    else if (*attempt->running.text)
        error_set(&outcome->shortfall, 0, "still running after %g s (--settle): %s", settle_s,
                  attempt->running.text);
    else if (*runner->meter.fault.text)
        error_set(&outcome->shortfall, 0, "part of the time was not measured: %s",
                  runner->meter.fault.text);
}

static bool is_spoilt(const Runner *runner, const Batch *batch)
{
    return *runner->meter.fault.text ||
           batch->steal_s > fmax(STALL_S, STALL_SHARE * batch->span_s * runner->result->cpu_count);
}

bool runner_batch(Runner *runner, uint32_t command, const Batch *shape, Error *error)
{
    Result *result = runner->result;
    Outcome *outcome = &result->outcomes[command];
    for (int tries = 1;; tries++) {
        Attempt attempt = {{shape->round, .unburnt = shape->unburnt}};
        runner->meter.fault = (Error){""};
        if (!hook_around_run(runner, outcome->command, HOOK_PREPARE, !shape->unburnt, error) ||
            !run_all(runner, command, shape->runs, &attempt, error) ||
            !measure(runner, outcome, &attempt, error))
            return false;
        /* A host that stalls all the time is the machine as it is, and gets no more repeats. */
        bool again = result->plan->runs > 1 && is_spoilt(runner, &attempt.batch) &&
                     tries < MOST_TRIES &&
                     result->repeated <= MOST_TRIES + shape->round * result->plan->count / 4 &&
                     !runner_stopped(runner);
        /* A run that was cut short would spoil the mean of the whole ones. */
        if (!again && attempt.batch.runs > 0 && (!runner_stopped(runner) || outcome->runs == 0))
            keep(runner, &attempt, outcome);
        if (!hook_around_run(runner, outcome->command, HOOK_CONCLUDE, !shape->unburnt, error))
            return false;
        if (!again)
            return true;
        result->repeated++;
    }
}
