/*
 * -o json: one object a line. Readings hold no outside text, and are written directly because
 * building a Jansson tree of 1,024 rows takes many milliseconds.
 */
#include "reporter/format.h"

#include "common/clock.h"
#include "reporter/json.h"

static void put_member(Buffer *out, const char *name, double value, int decimals)
{
    buffer_text(out, ",\"");
    buffer_text(out, name);
    buffer_text(out, "\":");
    buffer_number(out, value, 0, decimals, "null");
}

/* Leaves the object open. */
static void put_row(Buffer *out, const Row *row)
{
    buffer_text(out, "{\"cpu\":");
    put_cpu(out, row, 0, "null");
    buffer_text(out, ",\"state\":\"");
    buffer_text(out, state_name(row->state));
    if (row->reason) {
        buffer_text(out, "\",\"reason\":\"");
        buffer_text(out, row->reason);
    }
    buffer_text(out, "\"");
    for (int i = 0; i < COLUMN_COUNT; i++)
        put_member(out, columns[i].name, row->value[i], columns[i].decimals);
}

static void put_gaps(Buffer *out, GapStats stats)
{
    buffer_text(out, ",\"gaps\":{\"count\":");
    buffer_number(out, (double)stats.count, 0, 0, "null");
    put_member(out, "min_us", stats.min_us, 2);
    put_member(out, "p50_us", stats.p50_us, 2);
    put_member(out, "p99_us", stats.p99_us, 2);
    put_member(out, "p999_us", stats.p999_us, 2);
    put_member(out, "max_us", stats.max_us, 2);
    buffer_text(out, "}");
}

static void put_object(const Report *report, const char *opening, const Reading *reading)
{
    Buffer *out = report->out;
    buffer_text(out, opening);
    put_member(out, "time", to_seconds(reading->time_ns), 6);
    put_member(out, "elapsed", to_seconds(reading->elapsed_ns), 6);
    buffer_text(out, reading->calibrated ? ",\"calibrated\":true" : ",\"calibrated\":false");
    buffer_text(out, ",\"all\":");
    put_row(out, &reading->all);
    buffer_text(out, "},\"cpus\":[");
    for (uint32_t i = 0; i < reading->count; i++) {
        put_row(out, &reading->cpus[i]);
        if (report->gaps)
            put_gaps(out, report_gapstats(report, i));
        buffer_text(out, i + 1 < reading->count ? "}," : "}");
    }
    buffer_text(out, "]}\n");
}

static void put_reading(Report *report, const Reading *reading)
{
    put_object(report, "{\"type\":\"interval\"", reading);
}

static void put_summary(Report *report, const Reading *reading)
{
    put_object(report, "{\"type\":\"summary\"", reading);
}

static void put_calibration(Report *report, const char *path)
{
    const Session *session = report->session;
    json_t *cpus = json_array();
    for (uint32_t i = 0; i < session->sampler.count; i++) {
        const Baseline *baseline = &session->baselines[i];
        if (baseline_known(baseline))
            json_array_append_new(
                cpus, json_pack("{s:i, s:f, s:f, s:f}", "cpu", session->sampler.probes[i].cpu,
                                "score", baseline->score, "floor", 100 - baseline->free_pct,
                                "noise", baseline->noise_pct));
    }
    json_put_line(report->out, json_pack("{s:s, s:o, s:o}", "type", "calibration", "file",
                                         json_text(path), "cpus", cpus));
}

const Format format_json = {
    .reading = put_reading, .summary = put_summary, .calibrated = put_calibration};
