/* -o prometheus: the text exposition format, for node_exporter's textfile collector. */
#include "reporter/output/format.h"

#include "common/clock.h"

#include <math.h>
#include <stdio.h>

typedef enum { EXTRA_STATE, EXTRA_MEASURED, EXTRA_BUSY, EXTRA_COUNT } Extra;

/* What is kept for each CPU between readings. */
typedef struct {
    char labels[SET_NAME_LIMIT + 56];
    size_t labels_size;
    double extra[EXTRA_COUNT];
} Series;

static void begin(Report *report)
{
    const Run *run = report->run;
    Series *series = report->state = must(calloc(run->count, sizeof *series));
    /* A set's name holds nothing that needs escaping. */
    for (uint32_t i = 0; i < run->count; i++) {
        const Group *group = run->cpus[i].group;
        AUTO_FREE char *ids =
            !group ? text_format("cpu=\"%u\"", run->cpus[i].id)
            : run->by == BY_CORE
                ? text_format("core=\"%d\",socket=\"%d\"", group->place.core, group->place.socket)
                : text_format("%s=\"%s\"", level_names[run->by], group->label);
        series[i].labels_size = (size_t)snprintf(series[i].labels, sizeof series[i].labels,
                                                 "{%s,set=\"%s\"} ", ids, run->set);
    }
}

static void put_heading(Buffer *out, const char *name, const char *help)
{
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
                  strstr(name, "_total") ? "counter" : "gauge");
}

static inline void put_sample(Buffer *out, const char *name, size_t name_size, const Series *series,
                              double value, int decimals)
{
    if (isnan(value))
        return;
    buffer_bytes(out, name, name_size);
    buffer_bytes(out, series->labels, series->labels_size);
    buffer_number(out, value, 0, decimals, "NaN");
    buffer_text(out, "\n");
}

static void put_columns(Buffer *out, const Series *series, const Reading *reading)
{
    for (int id = 0; id < COLUMN_COUNT; id++) {
        const Column *column = &columns[id];
        AUTO_FREE char *name = text_format("dtop_cpu_%s", column->metric);
        size_t name_size = strlen(name);
        double scale = pow(10, -column->metric_shift);
        put_heading(out, name, column->help);
        for (uint32_t i = 0; i < reading->count; i++)
            put_sample(out, name, name_size, &series[i], reading->cpus[i].value[id] * scale,
                       column->decimals + column->metric_shift);
    }
}

static void put_extras(Buffer *out, Series *series, const Reading *reading)
{
    static const struct {
        const char *name, *help;
        int decimals;
    } extras[EXTRA_COUNT] = {
        {"dtop_cpu_state", "0 ok, 1 coarse, 2 no reading.", 0},
        {"dtop_cpu_measured_seconds_total", "Time for which there was a reading.", 6},
        {"dtop_cpu_busy_seconds_total", "Time in use, the idle floor included.", 6},
    };
    /* Calibrated utilization can be negative, so a counter cannot be made from it. */
    for (uint32_t i = 0; i < reading->count; i++) {
        series[i].extra[EXTRA_STATE] = reading->cpus[i].state;
        series[i].extra[EXTRA_MEASURED] += reading->cpus[i].span_s;
        series[i].extra[EXTRA_BUSY] += reading->cpus[i].lost_s;
    }
    for (int id = 0; id < EXTRA_COUNT; id++) {
        size_t name_size = strlen(extras[id].name);
        put_heading(out, extras[id].name, extras[id].help);
        for (uint32_t i = 0; i < reading->count; i++)
            put_sample(out, extras[id].name, name_size, &series[i], series[i].extra[id],
                       extras[id].decimals);
    }
}

static void put_named(Buffer *out, const char *metric, const char *set, const WhoRow *row,
                      double value)
{
    if (isnan(value))
        return;
    buffer_printf(out, "%s{kind=\"%s\",name=\"", metric, who_kind_names[row->kind]);
    for (const char *at = row->name; *at; at++) {
        if (*at == '"' || *at == '\\')
            buffer_text(out, "\\");
        buffer_bytes(out, at, 1);
    }
    buffer_printf(out, "\",set=\"%s\"} ", set);
    buffer_number(out, value, 0, 5, "NaN");
    buffer_text(out, "\n");
}

/* A series for each pid would never end, so tasks of one name are summed, and only the largest
 * kept. */
static void put_who(Buffer *out, const char *set, const Reading *reading)
{
    enum { MOST_TASKS = 20 };
    CLEANUP(who_free) WhoList tasks = {0};
    CLEANUP(who_free) WhoList shown = {0};
    for (uint32_t i = 0; i < reading->who.count; i++) {
        WhoRow row = reading->who.rows[i];
        row.pid = 0;
        who_add(row.kind == WHO_TASK ? &tasks : &shown, &row);
    }
    who_fold(&tasks, MOST_TASKS, 0);
    who_add_all(&shown, &tasks);

    double elapsed_s = to_seconds(reading->elapsed_ns);
    put_heading(out, "dtop_who_cpu_ratio", "CPUs in use, by who had the time.");
    for (uint32_t i = 0; i < shown.count; i++)
        put_named(out, "dtop_who_cpu_ratio", set, &shown.rows[i],
                  shown.rows[i].seconds / elapsed_s);
    put_heading(out, "dtop_who_events_per_second", "Interrupts, or turns on a CPU.");
    for (uint32_t i = 0; i < shown.count; i++)
        put_named(out, "dtop_who_events_per_second", set, &shown.rows[i],
                  shown.rows[i].count / elapsed_s);
}

static void put_reading(Report *report, const Reading *reading)
{
    Buffer *out = report->out;
    const char *set = report->run->set;
    put_columns(out, report->state, reading);
    put_extras(out, report->state, reading);
    if (reading->who.count)
        put_who(out, set, reading);
    put_heading(out, "dtop_calibrated", "Whether every CPU has a calibration.");
    buffer_printf(out, "dtop_calibrated{set=\"%s\"} %d\n", set, reading->calibrated);
    put_heading(out, "dtop_reading_timestamp_seconds", "When the latest reading ended.");
    buffer_printf(out, "dtop_reading_timestamp_seconds{set=\"%s\"} %.3f\n", set,
                  to_seconds(reading->time_ns));
}

const Format format_prometheus = {.begin = begin, .reading = put_reading, .replaces_file = true};
