/* -o text: an aligned table for people. */
#include "reporter/output/format.h"

#include "common/clock.h"
#include "common/segment/gaps.h"
#include "reporter/output/events_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { HISTOGRAM_WIDTH = 40, BUCKETS_PER_LINE = 8 };

static bool shows_milliseconds(const Report *report)
{
    return report->run->interval_ns % NS_PER_S != 0;
}

static int label_width(const Report *report)
{
    return shows_milliseconds(report) ? 12 : 8;
}

static int id_width(const Report *report)
{
    return report->run->by == BY_CPU ? 4 : 6;
}

/* The mode's figure stands where util does, and the other of the two is left out. */
static const Column *shown_column(const Report *report, int position)
{
    if (position == COLUMN_PERF || columns[position].text_width == 0)
        return NULL;
    return &columns[position == COLUMN_UTIL ? (int)report->lead : position];
}

static void begin(Report *report)
{
    const Run *run = report->run;
    Buffer *out = report->out;
    AUTO_FREE char *cpus = run_cpu_list(run);
    double noise_pct = run_noise_pct(run);
    buffer_printf(out, "CPUs %s; yielding: %s; ", cpus, *run->yielding ? run->yielding : "unknown");
    if (isnan(noise_pct))
        buffer_text(out, "not calibrated\n");
    else
        buffer_printf(out, "calibration noise: %.3f points\n", noise_pct);
    buffer_printf(out, "%-*s %*s", label_width(report), "time", id_width(report),
                  level_names[run->by]);
    for (int i = 0; i < COLUMN_COUNT; i++) {
        const Column *column = shown_column(report, i);
        if (column)
            buffer_printf(out, " %*s", column->text_width, column->name);
    }
    buffer_text(out, "  state\n");
}

static void put_row(const Report *report, const char *label, const Row *row)
{
    Buffer *out = report->out;
    buffer_text(out, label);
    put_cpu(out, row, id_width(report) + 1, "all");
    for (int i = 0; i < COLUMN_COUNT; i++) {
        const Column *column = shown_column(report, i);
        if (!column)
            continue;
        buffer_text(out, " ");
        buffer_number(out, row->value[column - columns], column->text_width, column->text_decimals,
                      "-");
    }
    buffer_text(out, "  ");
    buffer_text(out, state_name(row->state));
    if (row->reason) {
        buffer_text(out, ": ");
        buffer_text(out, row->reason);
    }
    buffer_text(out, "\n");
}

static void put_rows(const Report *report, const char *label, const Reading *reading)
{
    if (reading->count > 1)
        put_row(report, label, &reading->all);
    for (uint32_t i = 0; i < reading->count; i++)
        put_row(report, label, &reading->cpus[i]);
    if (reading->who.count)
        text_who(report->out, &reading->who, to_seconds(reading->elapsed_ns));
}

static void put_reading(Report *report, const Reading *reading)
{
    CLEANUP(buffer_free) Buffer label = {0};
    text_clock(&label, reading->time_ns, shows_milliseconds(report) ? 3 : 0);
    put_rows(report, buffer_string(&label), reading);
}

/* A line for each power of two. Bars are logarithmic, so that the rare long gaps show. */
static void put_histogram(Buffer *out, const GapCounts *counts, uint64_t total)
{
    uint64_t seen = 0;
    for (uint32_t first = 0; first < GAP_BUCKETS && seen < total; first += BUCKETS_PER_LINE) {
        uint64_t count = 0;
        for (uint32_t i = 0; i < BUCKETS_PER_LINE; i++)
            count += counts->buckets[first + i];
        if ((seen += count) == 0)
            continue;
        buffer_printf(out, "%12.1f - %-12.1f %9" PRIu64 "%s",
                      (double)gap_bucket_floor_ns(first) / NS_PER_US,
                      (double)gap_bucket_floor_ns(first + BUCKETS_PER_LINE) / NS_PER_US, count,
                      count ? " " : "");
        long bar = lround(ceil(HISTOGRAM_WIDTH * log1p((double)count) / log1p((double)total)));
        while (bar-- > 0)
            buffer_text(out, "#");
        buffer_text(out, "\n");
    }
}

static void put_gaps(const Report *report, const Reading *reading)
{
    Buffer *out = report->out;
    buffer_printf(out, "\n%*s %10s %10s %10s %10s %10s\n", id_width(report),
                  level_names[report->run->by], "gaps", "p50_us", "p99_us", "p99.9_us", "max_us");
    for (uint32_t i = 0; i < reading->count; i++) {
        GapStats stats = reading_gapstats(reading, i);
        const double lengths_us[] = {stats.p50_us, stats.p99_us, stats.p999_us, stats.max_us};
        put_cpu(out, &reading->cpus[i], id_width(report), "");
        buffer_printf(out, " %10" PRIu64, stats.count);
        for (size_t j = 0; j < COUNT_OF(lengths_us); j++) {
            buffer_text(out, " ");
            buffer_number(out, lengths_us[j], 10, 1, "-");
        }
        buffer_text(out, "\n");
    }
    for (uint32_t i = 0; i < reading->count; i++) {
        buffer_printf(out, "\n%s ",
                      report->run->by == BY_CPU ? "CPU" : level_names[report->run->by]);
        put_cpu(out, &reading->cpus[i], 0, "");
        buffer_text(out, ": gaps by length in us (log scale)\n");
        put_histogram(out, &reading->gaps[i], reading_gapstats(reading, i).count);
    }
}

static void put_summary(Report *report, const Reading *reading)
{
    AUTO_FREE char *label = text_format("%-*s", label_width(report), "summary");
    buffer_text(report->out, "\n");
    put_rows(report, label, reading);
    if (report->gaps)
        put_gaps(report, reading);
}

static void put_calibration(Report *report, const char *path)
{
    const Run *run = report->run;
    buffer_printf(report->out, "%4s %9s %7s %7s\n", "cpu", "score", "floor", "noise");
    for (uint32_t i = 0; i < run->count; i++) {
        const Baseline *baseline = &run->cpus[i].baseline;
        if (baseline_known(baseline))
            buffer_printf(report->out, "%4u %9.0f %7.3f %7.3f\n", run->cpus[i].id, baseline->score,
                          100 - baseline->free_pct, baseline->noise_pct);
    }
    AUTO_FREE char *shown = must(strdup(path));
    text_make_printable(shown);
    buffer_printf(report->out, "Stored in %s\n", shown);
}

static void put_events(Report *report, const Events *events)
{
    text_events(report->out, events);
}

static void end(Report *report)
{
    text_phase_totals(report->out, &report->phase_totals);
}

const Format format_text = {.begin = begin,
                            .events = put_events,
                            .reading = put_reading,
                            .summary = put_summary,
                            .end = end,
                            .calibrated = put_calibration};
