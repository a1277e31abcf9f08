#include "reporter/bench/cost_report.h"

#include "common/json.h"

#include <math.h>

static bool is_lower_bound(const CostResult *result)
{
    return result->shortfall.text[0];
}
static double interval_s(const CostResult *result, uint32_t which)
{
    return is_lower_bound(result) ? NAN : estimate_ci95(&result->estimates[which]);
}

static void put_command_json(Buffer *out, const Run *run, const CostOptions *options,
                             const CostResult *result, uint32_t which)
{
    const Estimate *estimate = &result->estimates[which];
    json_begin_line(out, "command");
    json_fixed(out, "exit", result->status[which], 0);
    json_fixed(out, "runs", estimate->cpu_s.count, 0);
    json_figure(out, "wall_s", estimate->wall_s.mean);
    json_figure(out, "cpu_s", estimate->cpu_s.mean);
    json_figure(out, "cpu_s_ci95", interval_s(result, which));
    json_figure(out, "rusage_s", estimate->rusage_s.mean);
    json_figure(out, "unseen_s", estimate->cpu_s.mean - estimate->rusage_s.mean);
    json_raw(out, "command", "[");
    for (char **word = options->commands.argv[which]; *word; word++)
        json_text(out, NULL, *word);
    buffer_text(out, "]");
    AUTO_FREE char *cpus = run_cpu_list(run);
    json_text(out, "cpu_list", cpus);
    double per = (double)options->per;
    if (per > 0) {
        json_figure(out, "cpu_s_per_op", estimate->cpu_s.mean / per);
        json_figure(out, "cpu_s_per_op_ci95", interval_s(result, which) / per);
    }
    if (is_lower_bound(result))
        json_text(out, "reason", result->shortfall.text);
    json_end_line(out);
}

static void put_comparison_json(Buffer *out, const Comparison *comparison)
{
    json_begin_line(out, "comparison");
    json_flag(out, "distinguishable", comparison->distinguishable);
    json_figure(out, "ratio", comparison->ratio);
    json_figure(out, "ratio_ci95", comparison->ratio_ci95);
    json_figure(out, "difference_s", comparison->difference_s);
    json_figure(out, "difference_s_ci95", comparison->difference_ci95_s);
    json_end_line(out);
}

typedef struct {
    const char *name;
    double per_s;
} Unit;

static Unit unit_for(double seconds)
{
    static const Unit units[] = {{"s", 1}, {"ms", 1e3}, {"us", 1e6}, {"ns", 1e9}};
    size_t i = 0;
    while (i + 1 < COUNT_OF(units) && fabs(seconds) * units[i].per_s < (i == 0 ? 0.1 : 1))
        i++;
    return units[i];
}

static void put_time(Buffer *out, const char *label, Unit unit, double seconds, double ci95_s,
                     const char *remark)
{
    buffer_printf(out, "  %-14s", label);
    buffer_number(out, seconds * unit.per_s, 9, 3, "-");
    buffer_printf(out, " %s", unit.name);
    if (!isnan(ci95_s))
        buffer_printf(out, " +/- %.3f (95%%)", ci95_s * unit.per_s);
    buffer_printf(out, "%s%s\n", *remark ? "  " : "", remark);
}

static void put_command_text(Buffer *out, const Run *run, const CostOptions *options,
                             const CostResult *result, uint32_t which)
{
    const Estimate *estimate = &result->estimates[which];
    buffer_text(out, options->commands.count == 1 ? "Command:" : which ? "B:" : "A:");
    for (char **argv = options->commands.argv[which]; *argv; argv++) {
        AUTO_FREE char *word = must(strdup(*argv));
        text_make_printable(word);
        buffer_printf(out, !*word || strchr(word, ' ') ? " '%s'" : " %s", word);
    }
    if (estimate->cpu_s.count > 1)
        buffer_printf(out, "  (mean of %.0f runs)", estimate->cpu_s.count);
    if (result->status[which])
        buffer_printf(out, "  (exit status %d)", result->status[which]);
    buffer_text(out, "\n");

    double cpu_s = estimate->cpu_s.mean;
    double ci95_s = interval_s(result, which);
    Unit unit = unit_for(MAX(MAX(fabs(cpu_s), estimate->rusage_s.mean), 1e-3));
    AUTO_FREE char *cpus = run_cpu_list(run);
    AUTO_FREE char *where = is_lower_bound(result)
                                ? text_format("or more: %s", result->shortfall.text)
                                : text_format("all work on CPUs %s", cpus);
    put_time(out, "CPU cost", unit, cpu_s, ci95_s, where);
    put_time(out, "seen by time", unit, estimate->rusage_s.mean, NAN, "user + system");
    put_time(out, "difference", unit, cpu_s - estimate->rusage_s.mean, NAN,
             "interrupts, kernel threads, daemons");
    put_time(out, "wall clock", unit_for(estimate->wall_s.mean), estimate->wall_s.mean, NAN, "");
    double per = (double)options->per;
    if (per > 0)
        put_time(out, "per operation", unit_for(cpu_s / per), cpu_s / per, ci95_s / per, "");
}

static void put_comparison_text(Buffer *out, const Comparison *comparison)
{
    Unit unit = unit_for(MAX(fabs(comparison->difference_s), comparison->difference_ci95_s));
    if (!comparison->distinguishable)
        buffer_text(out, "A and B cannot be told apart");
    else
        buffer_printf(out, "B costs %s than A", comparison->difference_s > 0 ? "more" : "less");
    if (!isnan(comparison->ratio))
        buffer_printf(out, ": B/A = %.3f +/- %.3f (95%%)\n", comparison->ratio,
                      comparison->ratio_ci95);
    else
        buffer_printf(out, ": B - A = %.3f %s +/- %.3f (95%%)\n",
                      comparison->difference_s * unit.per_s, unit.name,
                      comparison->difference_ci95_s * unit.per_s);
}

void cost_report(Buffer *out, const Run *run, const CostOptions *options, const CostResult *result)
{
    bool json = options->json;
    for (uint32_t i = 0; i < options->commands.count; i++)
        if (result->estimates[i].cpu_s.count > 0)
            (json ? put_command_json : put_command_text)(out, run, options, result, i);
    if (result->differences.count < 2 || is_lower_bound(result))
        return;
    Comparison comparison =
        estimate_compare(&result->estimates[0], &result->estimates[1], &result->differences);
    (json ? put_comparison_json : put_comparison_text)(out, &comparison);
}
