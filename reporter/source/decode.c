#include "reporter/source/decode.h"

#include "common/clock.h"
#include "reporter/source/decode_events.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bool decode_cpu(const json_t *entry, RunCpu *cpu, Error *error)
{
    static const char *const keys[] = {"core", "socket", "node"};
    double ids[COUNT_OF(keys)];
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!field_optional(entry, keys[i], -1, INT32_MAX, &ids[i], error))
            return false;
        ids[i] = isnan(ids[i]) ? -1 : ids[i];
    }
    cpu->place = (Place){(int32_t)ids[0], (int32_t)ids[1], (int32_t)ids[2]};
    Baseline *baseline = &cpu->baseline;
    double floor_pct = NAN;
    if (!field_optional(entry, "score", 0, MOST_FIGURE, &baseline->score, error) ||
        !field_optional(entry, "floor", -1, 99, &floor_pct, error) ||
        !field_optional(entry, "noise", 0, 100, &baseline->noise_pct, error))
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
        if (!field_required(entry, "cpu", i ? run->cpus[i - 1].id + 1 : 0, CPU_LIMIT - 1, &id,
                            error) ||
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
    double spikes_us = 0;
    if (!field_required(line, "version", 1, INT32_MAX, &version, error))
        return false;
    if (version > RECORDING_VERSION)
        return fail(error,
                    "recording format %g is newer than this dtop, which reads %d; upgrade dtop",
                    version, RECORDING_VERSION);
    if (!field_required(line, "interval", 1e-3, MOST_SECONDS, &interval_s, error) ||
        !field_optional(line, "spikes_us", 1, MOST_FIGURE, &spikes_us, error) ||
        !segment_name_valid(field_text(line, "set"), error))
        return false;
    run->interval_ns = field_to_ns(interval_s);
    run->score_basis = strcmp(field_text(line, "basis"), "score") == 0;
    run->has_gaps = json_is_true(json_object_get(line, "gap_counts"));
    size_t who_by = field_choice(line, "who_by", who_by_names, WHO_GROUPINGS);
    run->has_who = json_is_true(json_object_get(line, "who"));
    run->traced = json_is_true(json_object_get(line, "traced"));
    run->who_by = (WhoBy)(who_by % WHO_GROUPINGS);
    run->spike_ns = isnan(spikes_us) ? 0 : llround(spikes_us * NS_PER_US);
    field_copy_printable(line, "set", run->set, sizeof run->set);
    field_copy_printable(line, "host", run->host, sizeof run->host);
    field_copy_printable(line, "kernel", run->kernel, sizeof run->kernel);
    field_copy_printable(line, "cpu_model", run->cpu_model, sizeof run->cpu_model);
    field_copy_printable(line, "yielding", run->yielding, sizeof run->yielding);
    return decode_cpus(line, run, error);
}

bool decode_run_of_reading(const json_t *line, Run *run, Error *error)
{
    double elapsed_s = 0;
    if (!field_required(line, "elapsed", 0, MOST_SECONDS, &elapsed_s, error))
        return false;
    /* People choose intervals of two significant digits, and a reading is a little off. */
    elapsed_s = fmax(elapsed_s, 1e-3);
    double unit_s = pow(10, floor(log10(elapsed_s)) - 1);
    *run = (Run){.set = "default", .interval_ns = field_to_ns(round(elapsed_s / unit_s) * unit_s)};
    run->has_who = json_is_array(json_object_get(line, "who"));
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
    const char *state = field_text(entry, "state");
    for (row->state = STATE_OK; strcmp(state, state_name(row->state)) != 0; row->state++)
        if (row->state == STATE_NONE)
            return fail(error, "'state' is not ok, coarse or none");
    bool none = row->state == STATE_NONE;
    row->reason = none ? keep_reason(field_text(entry, "reason"), reason) : NULL;
    for (int i = 0; i < COLUMN_COUNT; i++)
        if (!(none || i > COLUMN_STEAL ? field_optional : field_required)(
                entry, columns[i].name, -MOST_FIGURE, MOST_FIGURE, &row->value[i], error))
            return false;
    if (!field_optional(entry, "measured_s", 0, MOST_SECONDS, &row->span_s, error) ||
        !field_optional(entry, "busy_s", 0, MOST_SECONDS, &row->lost_s, error))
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
    double elapsed_s = 0;
    int64_t start_ns = 0;
    if (!decode_start(line, &reading->time_ns, &start_ns, error) ||
        !field_required(line, "elapsed", 0, MOST_SECONDS, &elapsed_s, error))
        return false;
    reading->elapsed_ns = field_to_ns(elapsed_s);
    reading->start_ns = start_ns < 0 ? reading->start_ns : start_ns;
    reading->calibrated = json_is_true(json_object_get(line, "calibrated"));
    field_copy_printable(line, "phase", reading->phase, sizeof reading->phase);
    if (!decode_who(line, elapsed_s, &reading->who, error))
        return false;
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
