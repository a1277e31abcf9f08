/* -o json: one object a line. */
#include "reporter/output/format_json.h"

#include "common/clock.h"
#include "common/json.h"
#include "common/version.h"
#include "reporter/output/events_json.h"
#include "reporter/output/format.h"

#include <math.h>

static void put_group(Buffer *out, const Group *group)
{
    const int32_t ids[] = {group->place.core, group->place.socket, group->place.node};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        if (ids[i] >= 0)
            json_fixed(out, level_names[BY_CORE + i], ids[i], 0);
    json_text(out, "cpu_list", group->cpu_list);
}

/* Leaves the object open. */
static void put_row(Buffer *out, const char *key, const Row *row)
{
    json_raw(out, key, "{");
    json_fixed(out, "cpu", row->cpu == CPU_ALL ? (double)NAN : row->cpu, 0);
    if (row->group)
        put_group(out, row->group);
    json_text(out, "state", state_name(row->state));
    if (row->reason)
        json_text(out, "reason", row->reason);
    for (int i = 0; i < COLUMN_COUNT; i++)
        json_fixed(out, columns[i].name, row->value[i], columns[i].decimals);
}

static void put_percentiles(Buffer *out, GapStats stats)
{
    json_raw(out, "gaps", "{");
    json_fixed(out, "count", (double)stats.count, 0);
    json_fixed(out, "min_us", stats.min_us, 2);
    json_fixed(out, "p50_us", stats.p50_us, 2);
    json_fixed(out, "p99_us", stats.p99_us, 2);
    json_fixed(out, "p999_us", stats.p999_us, 2);
    json_fixed(out, "max_us", stats.max_us, 2);
    buffer_text(out, "}");
}

static void put_for_replay(Buffer *out, const Reading *reading, uint32_t index)
{
    json_fixed(out, "measured_s", reading->cpus[index].span_s, SECONDS_DECIMALS);
    json_fixed(out, "busy_s", reading->cpus[index].lost_s, SECONDS_DECIMALS);
    if (!reading->gaps)
        return;
    json_raw(out, "gap_counts", "\"");
    gapcounts_format(&reading->gaps[index], out);
    buffer_text(out, "\"");
}

void json_reading(Buffer *out, const char *type, const Reading *reading, JsonDetail detail)
{
    json_begin_line(out, type);
    json_fixed(out, "time", to_seconds(reading->time_ns), SECONDS_DECIMALS);
    json_fixed(out, "elapsed", to_seconds(reading->elapsed_ns), SECONDS_DECIMALS);
    if (detail == JSON_FOR_REPLAY)
        json_fixed(out, "monotonic_start", to_seconds(reading->start_ns), SECONDS_DECIMALS);
    json_flag(out, "calibrated", reading->calibrated);
    put_row(out, "all", &reading->all);
    buffer_text(out, "}");
    json_raw(out, "cpus", "[");
    for (uint32_t i = 0; i < reading->count; i++) {
        put_row(out, NULL, &reading->cpus[i]);
        if (detail == JSON_WITH_GAP_PERCENTILES)
            put_percentiles(out, reading_gapstats(reading, i));
        if (detail == JSON_FOR_REPLAY)
            put_for_replay(out, reading, i);
        buffer_text(out, "}");
    }
    buffer_text(out, "]");
    if (reading->who.count)
        json_who(out, &reading->who, to_seconds(reading->elapsed_ns));
    if (*reading->phase && strcmp(type, "interval") == 0)
        json_text(out, "phase", reading->phase);
    json_end_line(out);
}

static void put_baseline(Buffer *out, const Baseline *baseline)
{
    bool known = baseline_known(baseline);
    json_figure(out, "score", known ? baseline->score : NAN);
    json_figure(out, "floor", known ? 100 - baseline->free_pct : NAN);
    json_figure(out, "noise", known ? baseline->noise_pct : NAN);
}

static void put_id(Buffer *out, const char *key, int32_t id)
{
    json_fixed(out, key, id < 0 ? (double)NAN : id, 0);
}

void json_run(Buffer *out, const Run *run)
{
    json_begin_line(out, "run");
    json_fixed(out, "version", RECORDING_VERSION, 0);
    json_text(out, "dtop", DTOP_VERSION);
    json_text(out, "host", run->host);
    json_text(out, "kernel", run->kernel);
    json_text(out, "cpu_model", run->cpu_model);
    json_text(out, "set", run->set);
    json_text(out, "yielding", run->yielding);
    json_fixed(out, "interval", to_seconds(run->interval_ns), 6);
    json_text(out, "basis", run->score_basis ? "score" : "time");
    json_flag(out, "gap_counts", run->has_gaps);
    json_flag(out, "who", run->has_who);
    json_text(out, "who_by", who_by_names[run->who_by]);
    json_flag(out, "traced", run->traced);
    json_figure(out, "spikes_us", run->spike_ns ? (double)run->spike_ns / NS_PER_US : NAN);
    json_raw(out, "cpus", "[");
    for (const RunCpu *cpu = run->cpus; cpu < run->cpus + run->count; cpu++) {
        json_raw(out, NULL, "{");
        json_fixed(out, "cpu", cpu->id, 0);
        put_id(out, "core", cpu->place.core);
        put_id(out, "socket", cpu->place.socket);
        put_id(out, "node", cpu->place.node);
        put_baseline(out, &cpu->baseline);
        buffer_text(out, "}");
    }
    buffer_text(out, "]");
    json_end_line(out);
}

static void put_reading(Report *report, const Reading *reading)
{
    json_reading(report->out, "interval", reading, JSON_PLAIN);
}

static void put_summary(Report *report, const Reading *reading)
{
    json_reading(report->out, "summary", reading,
                 report->gaps ? JSON_WITH_GAP_PERCENTILES : JSON_PLAIN);
}

static void put_calibration(Report *report, const char *path)
{
    Buffer *out = report->out;
    const Run *run = report->run;
    json_begin_line(out, "calibration");
    json_text(out, "file", path);
    json_raw(out, "cpus", "[");
    for (const RunCpu *cpu = run->cpus; cpu < run->cpus + run->count; cpu++) {
        if (!baseline_known(&cpu->baseline))
            continue;
        json_raw(out, NULL, "{");
        json_fixed(out, "cpu", cpu->id, 0);
        put_baseline(out, &cpu->baseline);
        buffer_text(out, "}");
    }
    buffer_text(out, "]");
    json_end_line(out);
}

static void put_events(Report *report, const Events *events)
{
    json_events(report->out, events, false);
}

static void end(Report *report)
{
    json_phase_totals(report->out, &report->phase_totals);
}

const Format format_json = {.events = put_events,
                            .reading = put_reading,
                            .summary = put_summary,
                            .end = end,
                            .calibrated = put_calibration};
