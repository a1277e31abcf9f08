/* The result of commands as text. */
#include "reporter/bench/report.h"
#include "reporter/output/events_text.h"

#include <inttypes.h>
#include <math.h>

enum { NAMES_SHOWN = 6 };

static void put_time(Buffer *out, const char *label, Unit unit, Figure time_s, const char *remark)
{
    buffer_printf(out, "  %-14s", label);
    buffer_number(out, time_s.mean * unit.per_s, 9, 3, "-");
    buffer_printf(out, " %s", unit.name);
    if (!isnan(time_s.ci95))
        buffer_printf(out, " +/- %.3f (95%%)", time_s.ci95 * unit.per_s);
    buffer_printf(out, "%s%s\n", *remark ? "  " : "", remark);
}

static Figure exactly(double value)
{
    return (Figure){value, NAN};
}

static void put_who(Buffer *out, const Estimate *estimate, Unit unit)
{
    double least_s = fmax(estimate->cpu_s.mean / 200, 0.0005 / unit.per_s);
    CLEANUP(who_free) WhoList shown = {0};
    who_copy(&shown, &estimate->who);
    who_fold(&shown, NAMES_SHOWN, least_s);
    const char *label = "done by";
    for (const WhoRow *row = shown.rows; row < shown.rows + shown.count; row++) {
        if (fabs(row->seconds) < least_s)
            continue;
        AUTO_FREE char *name = row->own   ? text_format("the command")
                               : row->pid ? text_format("%s (pid %d)", row->name, row->pid)
                               : row->kind == WHO_IRQ || row->kind == WHO_SOFTIRQ
                                   ? text_format("%s (%s)", row->name, who_kind_names[row->kind])
                                   : text_format("%s", row->name);
        put_time(out, label, unit, exactly(row->seconds), name);
        label = "";
    }
}

static void put_notes(Buffer *out, const Result *result, const Outcome *outcome)
{
    CLEANUP(words_free) Words notes = report_notes(result, outcome);
    for (uint32_t i = 0; i < notes.count; i++)
        buffer_printf(out, "%s%s\n", outcome ? "  " : "", notes.all[i]);
}

static void put_command(Buffer *out, const Result *result, const Outcome *outcome)
{
    const Estimate *estimate = &outcome->estimate;
    buffer_printf(out, "%s: %s",
                  result->plan->count == 1 && !result->plan->options->baseline
                      ? "Command"
                      : outcome->command->letter,
                  outcome->command->label);
    if (outcome->runs > 1)
        buffer_printf(out, "  (mean of %" PRIu64 " runs)", outcome->runs);
    if (outcome->status)
        buffer_printf(out, "  (exit status %d)", outcome->status);
    buffer_text(out, "\n");

    Unit unit = unit_for(MAX(MAX(estimate->cpu_s.mean, estimate->rusage_s), 1e-3));
    AUTO_FREE char *where = outcome_is_lower_bound(outcome)
                                ? text_format("or more: %s", outcome->shortfall.text)
                                : text_format("all work on CPUs %s", result->cpu_list);
    put_time(out, "CPU cost", unit, estimate->cpu_s, where);
    put_who(out, estimate, unit);
    if (!isnan(estimate->per_operation_s.mean))
        put_time(out, "per operation", unit_for(estimate->per_operation_s.mean),
                 estimate->per_operation_s, "");
    put_time(out, "seen by time", unit, exactly(estimate->rusage_s),
             result->covering ? "user + system" : "user + system, on any CPU");
    put_time(out, "wall clock", unit_for(estimate->wall_s), exactly(estimate->wall_s), "");
    put_time(out, "steal", unit, exactly(estimate->steal_s), "not part of the cost");
    bool seen = !isnan(result_peak_bytes(result, outcome));
    buffer_printf(out, "  %-14s%9.1f MiB%s\n", "peak memory",
                  fmax(outcome->peak_bytes, result->least_peak_bytes) / (1 << 20),
                  seen ? "" : " or less");
    put_notes(out, result, outcome);
}

static void put_comparison(Buffer *out, const Result *result, const Outcome *outcome)
{
    const Comparison *comparison = &outcome->comparison;
    const Figure *difference = &comparison->difference_s;
    const char *first = result_reference(result);
    const char *base = result->plan->options->baseline ? "baseline" : first;
    const char *own = outcome->command->letter;
    if (comparison->distinguishable)
        buffer_printf(out, "%s costs %s than %s", own, difference->mean > 0 ? "more" : "less",
                      first);
    else if (result->plan->options->baseline)
        buffer_printf(out, "%s and %s cannot be told apart", own, first);
    else
        buffer_printf(out, "%s and %s cannot be told apart", first, own);
    buffer_text(out, result->plan->counts_operations ? " per operation" : "");
    Unit unit = unit_for(MAX(fabs(difference->mean), difference->ci95));
    if (!isnan(comparison->ratio.mean))
        buffer_printf(out, ": %s/%s = %.3f +/- %.3f (95%%)\n", own, base, comparison->ratio.mean,
                      comparison->ratio.ci95);
    else
        buffer_printf(out, ": %s - %s = %.3f %s +/- %.3f (95%%)\n", own, base,
                      difference->mean * unit.per_s, unit.name, difference->ci95 * unit.per_s);
}

void report_text(Buffer *out, const Result *result)
{
    const Outcome *end = result->outcomes + result->plan->count;
    text_events(out, &result->phases);
    text_phase_totals(out, &result->phase_totals);
    for (const Outcome *outcome = result->outcomes; outcome < end; outcome++)
        if (outcome->runs > 0)
            put_command(out, result, outcome);
    put_notes(out, result, NULL);
    for (const Outcome *outcome = result->outcomes; outcome < end; outcome++)
        if (outcome->compared)
            put_comparison(out, result, outcome);
    for (const Outcome *outcome = result->outcomes; outcome < end; outcome++)
        if (outcome->gated)
            buffer_printf(out, "Gate at +%g%% for %s: %s\n",
                          result->plan->options->max_increase_pct, outcome->command->letter,
                          verdict_names[outcome->verdict]);
}
