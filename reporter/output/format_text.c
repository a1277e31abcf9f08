/* -o text: an aligned table for people. */
#include "reporter/output/format.h"

#include "common/clock.h"
#include "common/segment/gaps.h"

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
    buffer_printf(out, "%-*s %4s", label_width(report), "time", "cpu");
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
    put_cpu(out, row, 5, "all");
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
    put_row(report, label, &reading->all);
    for (uint32_t i = 0; i < reading->count; i++)
        put_row(report, label, &reading->cpus[i]);
}

static void put_reading(Report *report, const Reading *reading)
{
    char label[32];
    time_t seconds = reading->time_ns / NS_PER_S;
    struct tm local;
    size_t length = strftime(label, sizeof label, "%T", localtime_r(&seconds, &local));
    if (shows_milliseconds(report))
        snprintf(label + length, sizeof label - length, ".%03d",
                 (int)(reading->time_ns % NS_PER_S / NS_PER_MS));
    put_rows(report, label, reading);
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
    buffer_printf(out, "\n%4s %10s %10s %10s %10s %10s\n", "cpu", "gaps", "p50_us", "p99_us",
                  "p99.9_us", "max_us");
    for (uint32_t i = 0; i < reading->count; i++) {
        GapStats stats = reading_gapstats(reading, i);
        const double lengths_us[] = {stats.p50_us, stats.p99_us, stats.p999_us, stats.max_us};
        buffer_printf(out, "%4d %10" PRIu64, reading->cpus[i].cpu, stats.count);
        for (size_t j = 0; j < COUNT_OF(lengths_us); j++) {
            buffer_text(out, " ");
            buffer_number(out, lengths_us[j], 10, 1, "-");
        }
        buffer_text(out, "\n");
    }
    for (uint32_t i = 0; i < reading->count; i++) {
        buffer_printf(out, "\nCPU %d: gaps by length in us (log scale)\n", reading->cpus[i].cpu);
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

const Format format_text = {
    .begin = begin, .reading = put_reading, .summary = put_summary, .calibrated = put_calibration};
