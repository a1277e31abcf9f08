/* The result of commands as JSON lines, and as the page that draws them. */
#include "common/json.h"
#include "reporter/bench/report.h"
#include "reporter/output/events_json.h"
#include "reporter/output/page.h"

#include <math.h>

static void put_figure(Buffer *out, const char *key, Figure figure)
{
    AUTO_FREE char *interval_key = text_format("%s_ci95", key);
    json_figure(out, key, figure.mean);
    json_figure(out, interval_key, figure.ci95);
}

static void put_words(Buffer *out, const char *key, const Words *words)
{
    json_raw(out, key, "[");
    for (uint32_t i = 0; i < words->count; i++)
        json_text(out, NULL, words->all[i]);
    buffer_text(out, "]");
}

static void put_samples(Buffer *out, const Outcome *outcome)
{
    json_raw(out, "samples", "[");
    for (uint32_t i = 0; i < outcome->series.count; i++) {
        const Batch *batch = &outcome->series.batches[i];
        json_raw(out, NULL, "{");
        json_figure(out, "cpu_s", outcome->estimate.costs_s[i] / batch->runs);
        json_figure(out, "wall_s", batch->wall_s / batch->runs);
        json_fixed(out, "runs", batch->runs, 0);
        if (!isnan(batch->operations))
            json_figure(out, "operations", batch->operations / batch->runs);
        if (batch->unburnt)
            json_flag(out, "burners", false);
        buffer_text(out, "}");
    }
    buffer_text(out, "]");
}

static void put_runs(Buffer *out, const Outcome *outcome)
{
    const double *const series[] = {outcome->walls_s, outcome->rusages_s};
    for (size_t i = 0; i < COUNT_OF(series); i++) {
        json_raw(out, i == 0 ? "run_wall_s" : "run_own_s", "[");
        for (uint64_t run = 0; run < outcome->runs; run++)
            json_fixed(out, NULL, series[i][run], SECONDS_DECIMALS);
        buffer_text(out, "]");
    }
    json_raw(out, "outliers", "[");
    for (uint64_t run = 0; run < outcome->runs; run++)
        if (outcome->outliers[run])
            json_fixed(out, NULL, (double)run + 1, 0);
    buffer_text(out, "]");
}

static void put_setting(Buffer *out, const Result *result, const Command *command)
{
    const Sweep *sweep = &result->plan->sweep;
    json_raw(out, "parameters", "{");
    for (uint32_t i = 0; i < sweep->count; i++) /* Their names need no escaping. */
        json_text(out, sweep->parameters[i].name, sweep_value(sweep, command->combination, i));
    buffer_text(out, "}");
    json_raw(out, "machine", "{");
    json_text(out, "cpu_model", result->machine.cpu_model);
    json_fixed(out, "cpus", result->online_count, 0);
    json_text(out, "kernel", result->machine.kernel);
    buffer_text(out, "}");
    json_flag(out, "burners", !result->coarse);
}

static void put_command(Buffer *out, const Result *result, const Outcome *outcome)
{
    const Estimate *estimate = &outcome->estimate;
    json_begin_line(out, "command");
    json_fixed(out, "exit", outcome->status, 0);
    json_fixed(out, "runs", (double)outcome->runs, 0);
    json_figure(out, "wall_s", estimate->wall_s);
    put_figure(out, "cpu_s", estimate->cpu_s);
    json_figure(out, "rusage_s", estimate->rusage_s);
    json_figure(out, "unseen_s",
                result->covering ? estimate->cpu_s.mean - estimate->rusage_s : NAN);
    put_words(out, "command", &outcome->command->argv);
    json_text(out, "cpu_list", result->cpu_list);
    if (!isnan(estimate->operations)) {
        put_figure(out, "cpu_s_per_op", estimate->per_operation_s);
        json_figure(out, "operations", estimate->operations);
    }
    if (outcome_is_lower_bound(outcome))
        json_text(out, "reason", outcome->shortfall.text);
    json_text(out, "label", outcome->command->label);
    json_figure(out, "steal_s", estimate->steal_s);
    json_fixed(out, "peak_bytes", result_peak_bytes(result, outcome), 0);
    json_fixed(out, "failures", (double)outcome->failures, 0);
    json_figure(out, "slowdown",
                result->slowed_by > 0 ? result->slowed_by : outcome->slowdown.mean);
    put_setting(out, result, outcome->command);
    CLEANUP(words_free) Words notes = report_notes(result, outcome);
    CLEANUP(words_free) Words common = report_notes(result, NULL);
    for (uint32_t i = 0; i < common.count; i++)
        words_add(&notes, common.all[i]);
    put_words(out, "notes", &notes);
    json_who(out, &estimate->who, 0);
    put_samples(out, outcome);
    put_runs(out, outcome);
    json_end_line(out);
}

static void put_comparison(Buffer *out, const Result *result, const Outcome *outcome)
{
    json_begin_line(out, "comparison");
    json_flag(out, "distinguishable", outcome->comparison.distinguishable);
    put_figure(out, "ratio", outcome->comparison.ratio);
    put_figure(out, "difference_s", outcome->comparison.difference_s);
    json_text(out, "label", outcome->command->label);
    json_text(out, "against",
              result->plan->options->baseline ? NULL : result->plan->commands->label);
    if (result_gates(result))
        json_text(out, "verdict", verdict_names[outcome->verdict]);
    json_end_line(out);
}

static void put_failure(Buffer *out, const Failure *failure)
{
    json_begin_line(out, "failure");
    json_text(out, "label", failure->command->label);
    json_fixed(out, "run", (double)failure->run, 0);
    json_fixed(out, "exit", failure->status, 0);
    json_flag(out, "timed_out", failure->timed_out);
    json_end_line(out);
}

void report_json(Buffer *out, const Result *result)
{
    const Outcome *end = result->outcomes + result->plan->count;
    for (const Outcome *outcome = result->outcomes; outcome < end; outcome++)
        if (outcome->runs > 0)
            put_command(out, result, outcome);
    for (const Outcome *outcome = result->outcomes; outcome < end; outcome++)
        if (outcome->compared)
            put_comparison(out, result, outcome);
    json_events(out, &result->phases, false);
    json_phase_totals(out, &result->phase_totals);
    if (result->failure.command && result->plan->runs > 1)
        put_failure(out, &result->failure);
}

void report_html(Buffer *out, const Result *result)
{
    CLEANUP(buffer_free) Buffer lines = {0};
    report_json(&lines, result);
    page_write(out, "The cost of commands", &lines);
}
