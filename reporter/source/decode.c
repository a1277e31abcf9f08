#include "reporter/source/decode.h"

#include "common/clock.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Times in nanoseconds, and the sum of two, must fit 64 bits. */
#define MOST_SECONDS 4.6e9
#define MOST_FIGURE 1e15

/* NAN for null or no such member. */
static bool optional(const json_t *object, const char *key, double least, double most,
                     double *value, Error *error)
{
    const json_t *member = json_object_get(object, key);
    *value = json_is_number(member) ? json_number_value(member) : NAN;
    return !member || json_is_null(member) || (*value >= least && *value <= most) ||
           fail(error, "'%s' is not a number from %g to %g", key, least, most);
}

static bool required(const json_t *object, const char *key, double least, double most,
                     double *value, Error *error)
{
    return optional(object, key, least, most, value, error) &&
           (!isnan(*value) || fail(error, "'%s' is missing", key));
}

static int64_t to_ns(double seconds)
{
    return llround(seconds * 1e6) * NS_PER_US;
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void copy_text(const json_t *object, const char *key, char *to, size_t size)
{
    snprintf(to, size, "%s", text_of(object, key));
    text_make_printable(to);
}

static bool decode_cpu(const json_t *entry, RunCpu *cpu, Error *error)
{
    static const char *const keys[] = {"core", "socket", "node"};
    double ids[COUNT_OF(keys)];
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!optional(entry, keys[i], -1, INT32_MAX, &ids[i], error))
            return false;
        ids[i] = isnan(ids[i]) ? -1 : ids[i];
    }
    cpu->place = (Place){(int32_t)ids[0], (int32_t)ids[1], (int32_t)ids[2]};
    Baseline *baseline = &cpu->baseline;
    double floor_pct = NAN;
    if (!optional(entry, "score", 0, MOST_FIGURE, &baseline->score, error) ||
        !optional(entry, "floor", -1, 99, &floor_pct, error) ||
        !optional(entry, "noise", 0, 100, &baseline->noise_pct, error))
        return false;
    /* A reading gives only the noise, which is all that a format asks of a calibration. */
    baseline->free_pct = isnan(baseline->noise_pct) ? 0 : 100 - (isnan(floor_pct) ? 0 : floor_pct);
    return true;
}

static bool decode_cpus(const json_t *line, Run *run, Error *error)
{
    const json_t *entries = json_object_get(line, "cpus");
    size_t count = json_array_size(entries);
    if (count == 0 || count > CPU_LIMIT)
        return fail(error, "'cpus' is not a list of 1 to %d CPUs", CPU_LIMIT);
    run->count = (uint32_t)count;
    run->cpus = must(calloc(count, sizeof *run->cpus));
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(entries, i);
        double id = 0;
        if (!required(entry, "cpu", i ? run->cpus[i - 1].id + 1 : 0, CPU_LIMIT - 1, &id, error) ||
            !decode_cpu(entry, &run->cpus[i], error))
            return false;
        run->cpus[i].id = (uint32_t)id;
    }
    return true;
}

bool decode_run(const json_t *line, Run *run, Error *error)
{
    double version = 0;
    double interval_s = 0;
    if (!required(line, "version", 1, INT32_MAX, &version, error))
        return false;
    if (version > RECORDING_VERSION)
        return fail(error,
                    "recording format %g is newer than this dtop, which reads %d; upgrade dtop",
                    version, RECORDING_VERSION);
    if (!required(line, "interval", 1e-3, MOST_SECONDS, &interval_s, error) ||
        !segment_name_valid(text_of(line, "set"), error))
        return false;
    run->interval_ns = to_ns(interval_s);
    run->score_basis = strcmp(text_of(line, "basis"), "score") == 0;
    run->has_gaps = json_is_true(json_object_get(line, "gap_counts"));
    copy_text(line, "set", run->set, sizeof run->set);
    copy_text(line, "host", run->host, sizeof run->host);
    copy_text(line, "kernel", run->kernel, sizeof run->kernel);
    copy_text(line, "cpu_model", run->cpu_model, sizeof run->cpu_model);
    copy_text(line, "yielding", run->yielding, sizeof run->yielding);
    return decode_cpus(line, run, error);
}

bool decode_run_of_reading(const json_t *line, Run *run, Error *error)
{
    double elapsed_s = 0;
    if (!required(line, "elapsed", 0, MOST_SECONDS, &elapsed_s, error))
        return false;
    /* People choose intervals of two significant digits, and a reading is a little off. */
    elapsed_s = fmax(elapsed_s, 1e-3);
    double unit_s = pow(10, floor(log10(elapsed_s)) - 1);
    *run = (Run){.set = "default", .interval_ns = to_ns(round(elapsed_s / unit_s) * unit_s)};
    return decode_cpus(line, run, error);
}

/* dtop's reasons are plain words, and the formats rely on that. */
static const char *keep_reason(const char *text, char *room)
{
    snprintf(room, sizeof(Reason), "%s", *text ? text : "no reason was recorded");
    for (char *at = room; *at; at++)
        if (*at < 0 || !(isalnum((unsigned char)*at) || *at == ' '))
            *at = '?';
    return room;
}

static bool decode_row(const json_t *entry, double elapsed_s, Row *row, char *reason, Error *error)
{
    const char *state = text_of(entry, "state");
    for (row->state = STATE_OK; strcmp(state, state_name(row->state)) != 0; row->state++)
        if (row->state == STATE_NONE)
            return fail(error, "'state' is not ok, coarse or none");
    bool none = row->state == STATE_NONE;
    row->reason = none ? keep_reason(text_of(entry, "reason"), reason) : NULL;
    for (int i = 0; i < COLUMN_COUNT; i++)
        if (!(none || i > COLUMN_STEAL ? optional : required)(entry, columns[i].name, -MOST_FIGURE,
                                                              MOST_FIGURE, &row->value[i], error))
            return false;
    if (!optional(entry, "measured_s", 0, MOST_SECONDS, &row->span_s, error) ||
        !optional(entry, "busy_s", 0, MOST_SECONDS, &row->lost_s, error))
        return false;
    if (isnan(row->span_s))
        row->span_s = none ? 0 : fmax(elapsed_s * (1 - row->value[COLUMN_STEAL] / 100), 0);
    if (isnan(row->lost_s))
        row->lost_s = none ? 0 : fmax(row->span_s * row->value[COLUMN_UTIL] / 100, 0);
    return true;
}

static bool decode_gaps(const json_t *entry, GapCounts *counts, Error *error)
{
    const char *text = json_string_value(json_object_get(entry, "gap_counts"));
    return (text && gapcounts_parse(text, counts)) || fail(error, "'gap_counts' is damaged");
}

bool decode_reading(const json_t *line, const Run *run, Reading *reading, Reason *reasons,
                    Error *error)
{
    double time_s = 0;
    double elapsed_s = 0;
    double start_s = 0;
    if (!required(line, "time", 0, MOST_SECONDS, &time_s, error) ||
        !required(line, "elapsed", 0, MOST_SECONDS, &elapsed_s, error) ||
        !optional(line, "monotonic_start", 0, MOST_SECONDS, &start_s, error))
        return false;
    reading->time_ns = to_ns(time_s);
    reading->elapsed_ns = to_ns(elapsed_s);
    reading->start_ns = isnan(start_s) ? reading->start_ns : to_ns(start_s);
    reading->calibrated = json_is_true(json_object_get(line, "calibrated"));
    const json_t *entries = json_object_get(line, "cpus");
    if (json_array_size(entries) != run->count)
        return fail(error, "it has %zu CPUs, but the run has %u", json_array_size(entries),
                    run->count);
    for (uint32_t i = 0; i < run->count; i++) {
        const json_t *entry = json_array_get(entries, i);
        const json_t *id = json_object_get(entry, "cpu");
        Row *row = &reading->cpus[i];
        row->cpu = (int)run->cpus[i].id;
        if (!json_is_number(id) || json_number_value(id) != row->cpu)
            return fail(error, "it lacks CPU %d, which the run has", row->cpu);
        if (!decode_row(entry, elapsed_s, row, reasons[i], error) ||
            (reading->gaps && !decode_gaps(entry, &reading->gaps[i], error)))
            return fail_within(error, "CPU %d", row->cpu);
    }
    reading->all.cpu = CPU_ALL;
    return decode_row(json_object_get(line, "all"), elapsed_s, &reading->all, reasons[run->count],
                      error) ||
           fail_within(error, "%s", "all");
}
