/* All that is known of the commands once they have run. The reports see only this. */
#pragma once

#include "reporter/bench/compare.h"
#include "reporter/bench/plan.h"
#include "reporter/model/run.h"

/* The cost that a command is judged against, from --baseline. */
typedef struct {
    Figure cpu_s, per_operation_s;
    bool coarse, anonymous; /* it was measured without burners; it does not name its machine */
    char other_label[128];  /* if it is of another command */
} Stored;

typedef struct {
    const Command *command;
    Series series;
    double *walls_s, *rusages_s; /* of each run in the series */
    uint64_t runs;
    uint64_t started;  /* measured runs, those that were given up included */
    uint64_t failures; /* that were ignored */
    double peak_bytes;
    int status;      /* of its only run, if that failed and is reported all the same */
    Error shortfall; /* if not empty, why the cost is only a lower bound */

    /* Filled in by result_judge(). */
    Estimate estimate;
    bool *outliers; /* for each run */
    uint32_t outlier_count;
    Figure slowdown;
    Stored stored;
    bool compared;
    Comparison comparison; /* with what is stored, or else with the first command */
    bool gated;            /* --max-increase applies to it */
    Verdict verdict;
} Outcome;

/* The run that ended the series. */
typedef struct {
    const Command *command; /* NULL if none did */
    uint64_t run;           /* from 1 */
    bool in_warm_up, timed_out;
    int status;
} Failure;

typedef struct {
    const Plan *plan;
    Outcome *outcomes; /* one for each command */
    Failure failure;
    Run machine; /* its description; it has no CPUs */
    char *cpu_list;
    uint32_t cpu_count, online_count;
    bool covering;           /* the command can run on no other CPUs */
    bool coarse;             /* there were no burners */
    double slowed_by;        /* the share for which they were given up, or 0 */
    double least_peak_bytes; /* a process starts with dtop's, so a lower peak cannot be seen */
    double shell_s;          /* subtracted from each run of a shell line */
    uint32_t repeated;       /* batches that were run again, for a stall or a fault */
    bool imprecise;          /* --precision was not reached */
    Events phases, phase_totals;
} Result;

Result result_open(const Plan *plan);
void result_close(Result *result);

/* Forgets all runs. */
void result_restart(Result *result);

/* Estimates, compares and gates. May be called again after more runs. */
void result_judge(Result *result, const Roster *roster);

static inline bool outcome_is_lower_bound(const Outcome *outcome)
{
    return outcome->shortfall.text[0];
}

static inline bool result_gates(const Result *result)
{
    return option_given(result->plan->options, "max-increase");
}

/* Whether the outcome is one that a comparison is about. */
static inline bool result_judges(const Result *result, const Outcome *outcome)
{
    return result->plan->options->baseline || outcome != result->outcomes;
}

/* NaN if it is too low to be seen. */
double result_peak_bytes(const Result *result, const Outcome *outcome);

/* "the baseline", or the first command's letter. */
const char *result_reference(const Result *result);

/* Newly allocated. */
char *failure_describe(const Result *result);
