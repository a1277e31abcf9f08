#include "reporter/bench/result.h"

#include <inttypes.h>
#include <math.h>

Result result_open(const Plan *plan)
{
    Result result = {plan, must(calloc(plan->count, sizeof(Outcome)))};
    for (uint32_t i = 0; i < plan->count; i++)
        result.outcomes[i].command = &plan->commands[i];
    return result;
}

void result_restart(Result *result)
{
    for (uint32_t i = 0; i < result->plan->count; i++) {
        Outcome *outcome = &result->outcomes[i];
        free(outcome->series.batches);
        free(outcome->walls_s);
        free(outcome->rusages_s);
        free(outcome->outliers);
        estimate_free(&outcome->estimate);
        *outcome = (Outcome){outcome->command, .stored = outcome->stored};
    }
}

void result_close(Result *result)
{
    result_restart(result);
    free(result->outcomes);
    free(result->cpu_list);
    events_clear(&result->phases);
    events_clear(&result->phase_totals);
}

static void estimate(const Result *result, const Roster *roster, Outcome *outcome)
{
    const Command *command = outcome->command;
    const char *program = command->argv.all[0];
    const char *slash = strrchr(program, '/');
    estimate_free(&outcome->estimate);
    outcome->estimate =
        estimate_of(&outcome->series, roster, result->cpu_count, slash ? slash + 1 : program);
    if (outcome_is_lower_bound(outcome))
        outcome->estimate.cpu_s.ci95 = outcome->estimate.per_operation_s.ci95 = NAN;
    free(outcome->outliers);
    outcome->outliers = must(calloc(outcome->runs, sizeof *outcome->outliers));
    outcome->outlier_count = find_outliers(outcome->walls_s, outcome->runs, outcome->outliers);
    outcome->slowdown = slowdown_of(&outcome->series);
}

static bool is_comparable(const Outcome *outcome)
{
    return outcome->series.count > 1 && !outcome_is_lower_bound(outcome);
}

static void compare(const Result *result, Outcome *outcome)
{
    const Options *options = result->plan->options;
    const Outcome *first = result->outcomes;
    const Estimate *own = &outcome->estimate;
    outcome->compared = result_judges(result, outcome) && is_comparable(outcome) &&
                        (options->baseline || is_comparable(first));
    outcome->gated = result_gates(result) && result_judges(result, outcome);
    outcome->verdict = VERDICT_UNDECIDED;
    if (!outcome->compared)
        return;
    if (!options->baseline)
        outcome->comparison =
            compare_paired(&first->estimate, own, result->plan->counts_operations);
    else if (isnan(outcome->stored.per_operation_s.mean) || isnan(own->per_operation_s.mean))
        outcome->comparison = compare_apart(outcome->stored.cpu_s, own->cpu_s);
    else
        outcome->comparison = compare_apart(outcome->stored.per_operation_s, own->per_operation_s);
    outcome->verdict = gate(&outcome->comparison, options->max_increase_pct);
}

void result_judge(Result *result, const Roster *roster)
{
    for (uint32_t i = 0; i < result->plan->count; i++) {
        if (result->outcomes[i].runs > 0)
            estimate(result, roster, &result->outcomes[i]);
        compare(result, &result->outcomes[i]);
    }
}

const char *result_reference(const Result *result)
{
    return result->plan->options->baseline ? "the baseline" : result->plan->commands[0].letter;
}

char *failure_describe(const Result *result)
{
    const Failure *failure = &result->failure;
    AUTO_FREE char *how = failure->timed_out
                              ? text_format("was ended by --run-timeout")
                              : text_format("failed with exit status %d", failure->status);
    return text_format("%s %" PRIu64 " of %s %s", failure->in_warm_up ? "warm-up run" : "run",
                       failure->run, failure->command->label, how);
}

double result_peak_bytes(const Result *result, const Outcome *outcome)
{
    return outcome->peak_bytes > result->least_peak_bytes ? outcome->peak_bytes : NAN;
}
