/* The result of commands as a table: CSV for programs, Markdown for a pull request. */
#include "reporter/bench/report.h"

#include <inttypes.h>
#include <math.h>

/* A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first. */
static void put_csv_text(Buffer *out, const char *text)
{
    AUTO_FREE char *printable = must(strdup(text));
    text_make_printable(printable);
    char *end = NULL;
    bool number = isfinite(strtod(printable, &end)) && !*end;
    buffer_text(out, !number && *printable && strchr("=+-@", *printable) ? "\"'" : "\"");
    for (const char *at = printable; *at; at++)
        buffer_bytes(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    buffer_text(out, "\"");
}

static void put_csv_row(Buffer *out, const Result *result, const Outcome *outcome)
{
    const Estimate *estimate = &outcome->estimate;
    const Figure ratio = outcome->compared ? outcome->comparison.ratio : (Figure){NAN, NAN};
    const double figures[] = {(double)outcome->runs,
                              outcome->status,
                              estimate->cpu_s.mean,
                              estimate->cpu_s.ci95,
                              estimate->rusage_s,
                              estimate->wall_s,
                              estimate->steal_s,
                              result_peak_bytes(result, outcome),
                              estimate->per_operation_s.mean,
                              estimate->per_operation_s.ci95,
                              ratio.mean,
                              ratio.ci95};
    put_csv_text(out, outcome->command->label);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (isfinite(figures[i]))
            buffer_printf(out, ",%.*g", figures[i] < 1e6 ? 7 : 15, figures[i]);
        else
            buffer_text(out, ",");
    buffer_printf(out, ",%s,", outcome->gated ? verdict_names[outcome->verdict] : "");
    put_csv_text(out, outcome->shortfall.text);
    for (uint32_t i = 0; i < result->plan->sweep.count; i++) {
        buffer_text(out, ",");
        put_csv_text(out, sweep_value(&result->plan->sweep, outcome->command->combination, i));
    }
    buffer_text(out, "\n");
}

void report_csv(Buffer *out, const Result *result)
{
    buffer_text(out, "label,runs,exit,cpu_s,cpu_s_ci95,rusage_s,wall_s,steal_s,peak_bytes,"
                     "cpu_s_per_op,cpu_s_per_op_ci95,ratio,ratio_ci95,verdict,reason");
    for (uint32_t i = 0; i < result->plan->sweep.count; i++)
        buffer_printf(out, ",parameter_%s", result->plan->sweep.parameters[i].name);
    buffer_text(out, "\n");
    for (uint32_t i = 0; i < result->plan->count; i++)
        if (result->outcomes[i].runs > 0)
            put_csv_row(out, result, &result->outcomes[i]);
}

static void put_markdown_text(Buffer *out, const char *text)
{
    for (; *text; text++) {
        const char *entity = *text == '<'   ? "&lt;"
                             : *text == '>' ? "&gt;"
                             : *text == '&' ? "&amp;"
                                            : NULL;
        if (strchr("\\`*_[]|~#$@!", *text))
            buffer_text(out, "\\");
        buffer_bytes(out, entity ? entity : text, entity ? strlen(entity) : 1);
    }
}

static void put_cell(Buffer *out, Figure figure, double scale)
{
    buffer_text(out, " | ");
    buffer_number(out, figure.mean * scale, 0, 3, "");
    if (!isnan(figure.ci95))
        buffer_printf(out, " \u00b1 %.3f", figure.ci95 * scale);
}

static void put_markdown_row(Buffer *out, const Result *result, const Outcome *outcome, Unit unit,
                             Unit operation_unit)
{
    const Estimate *estimate = &outcome->estimate;
    buffer_text(out, "| ");
    put_markdown_text(out, outcome->command->label);
    put_cell(out, estimate->cpu_s, unit.per_s);
    buffer_text(out, outcome_is_lower_bound(outcome) ? " or more" : "");
    if (!isnan(estimate->operations))
        put_cell(out, estimate->per_operation_s, operation_unit.per_s);
    put_cell(out, (Figure){estimate->rusage_s, NAN}, unit.per_s);
    put_cell(out, (Figure){estimate->wall_s, NAN}, unit.per_s);
    buffer_printf(out, " | %" PRIu64, outcome->runs);
    bool judged = result_judges(result, outcome);
    put_cell(out, outcome->compared ? outcome->comparison.ratio : (Figure){judged ? NAN : 1, NAN},
             1);
    if (result_gates(result))
        buffer_printf(out, " | %s", outcome->gated ? verdict_names[outcome->verdict] : "");
    buffer_text(out, " |\n");
}

static void put_markdown_notes(Buffer *out, const Result *result, const Outcome *outcome)
{
    CLEANUP(words_free) Words notes = report_notes(result, outcome);
    if (outcome && outcome_is_lower_bound(outcome))
        words_add(&notes, outcome->shortfall.text);
    if (!outcome && result->failure.command) {
        AUTO_FREE char *failure = failure_describe(result);
        words_add(&notes, failure);
    }
    for (uint32_t i = 0; i < notes.count; i++) {
        buffer_text(out, "\n");
        put_markdown_text(out, outcome ? outcome->command->label : "");
        buffer_text(out, outcome ? ": " : "");
        put_markdown_text(out, notes.all[i]);
        buffer_text(out, "\n");
    }
}

void report_markdown(Buffer *out, const Result *result)
{
    const Outcome *end = result->outcomes + result->plan->count;
    double least_s = INFINITY;
    double least_operation_s = NAN;
    for (const Outcome *outcome = result->outcomes; outcome < end && outcome->runs > 0; outcome++) {
        least_s = fmin(least_s, fmax(outcome->estimate.cpu_s.mean, 1e-3));
        least_operation_s = fmin(least_operation_s, outcome->estimate.per_operation_s.mean);
    }
    Unit unit = unit_for(least_s);
    Unit operation_unit = unit_for(least_operation_s);
    bool per_operation = !isnan(result->outcomes->estimate.operations);
    buffer_printf(out, "| command | CPU cost, %s", unit.name);
    if (per_operation)
        buffer_printf(out, " | per operation, %s", operation_unit.name);
    buffer_printf(out, " | seen by time, %s | wall clock, %s | runs | against %s", unit.name,
                  unit.name, result->plan->options->baseline ? "the baseline" : "the first");
    if (result_gates(result))
        buffer_printf(out, " | gate at +%g%%", result->plan->options->max_increase_pct);
    buffer_printf(out, " |\n|:---|---:|---:|---:|---:|---:|%s%s\n", per_operation ? "---:|" : "",
                  result_gates(result) ? ":---|" : "");
    for (const Outcome *outcome = result->outcomes; outcome < end && outcome->runs > 0; outcome++)
        put_markdown_row(out, result, outcome, unit, operation_unit);
    for (const Outcome *outcome = result->outcomes; outcome < end && outcome->runs > 0; outcome++)
        put_markdown_notes(out, result, outcome);
    put_markdown_notes(out, result, NULL);
}
