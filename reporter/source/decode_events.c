#include "reporter/source/decode_events.h"

#include "common/sys/cpus.h"

#include <math.h>
#include <string.h>

static bool decode_name(const json_t *entry, WhoRow *row, Error *error)
{
    double pid = 0;
    if (!field_optional(entry, "pid", 0, INT32_MAX, &pid, error))
        return false;
    *row = who_row((WhoKind)field_choice(entry, "kind", who_kind_names, WHO_OTHER),
                   isnan(pid) ? 0 : (int32_t)pid, field_text(entry, "name"));
    return true;
}

bool decode_who(const json_t *line, double elapsed_s, WhoList *list, Error *error)
{
    const json_t *entries = json_object_get(line, "who");
    who_clear(list);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        WhoRow row;
        if (!decode_name(entry, &row, error) ||
            !field_optional(entry, elapsed_s > 0 ? "cpu_pct" : "cpu_s", -MOST_FIGURE, MOST_FIGURE,
                            &row.seconds, error) ||
            !field_optional(entry, "count", 0, MOST_FIGURE, &row.count, error))
            return fail_within(error, "%s", "who");
        row.seconds *= elapsed_s > 0 ? elapsed_s / 100 : 1;
        who_add(list, &row);
    }
    return true;
}

bool decode_start(const json_t *line, int64_t *time_ns, int64_t *start_ns, Error *error)
{
    double time_s = 0;
    double start_s = 0;
    if (!field_required(line, "time", 0, MOST_SECONDS, &time_s, error) ||
        !field_optional(line, "monotonic_start", 0, MOST_SECONDS, &start_s, error))
        return false;
    *time_ns = field_to_ns(time_s);
    *start_ns = isnan(start_s) ? -1 : field_to_ns(start_s);
    return true;
}

static bool decode_spike(const json_t *line, Events *events, Error *error)
{
    Spike spike = {0};
    double cpu = 0;
    if (!decode_start(line, &spike.time_ns, &spike.start_ns, error) ||
        !field_required(line, "cpu", 0, CPU_LIMIT - 1, &cpu, error) ||
        !field_required(line, "length_us", 0, MOST_FIGURE, &spike.length_us, error))
        return false;
    spike.cpu = (uint32_t)cpu;
    const json_t *causes = json_object_get(line, "causes");
    for (size_t i = 0; i < json_array_size(causes); i++) {
        WhoRow row;
        double us = 0;
        if (!decode_name(json_array_get(causes, i), &row, error) ||
            !field_required(json_array_get(causes, i), "us", 0, MOST_FIGURE, &us, error))
            return false;
        spike_add_cause(&spike, row.kind, row.pid, row.name, us);
    }
    events_add_spike(events, &spike);
    return true;
}

static bool decode_phase(const json_t *line, Events *events, Error *error)
{
    Phase phase = {0};
    double elapsed_s = 0;
    double count = 0;
    field_copy_printable(line, "name", phase.name, sizeof phase.name);
    bool sound = decode_start(line, &phase.time_ns, &phase.start_ns, error) &&
                 field_required(line, "elapsed", 0, MOST_SECONDS, &elapsed_s, error) &&
                 field_optional(line, "cpu_s", -MOST_FIGURE, MOST_FIGURE, &phase.cpu_s, error) &&
                 field_optional(line, "max_gap_us", 0, MOST_FIGURE, &phase.max_gap_us, error) &&
                 field_optional(line, "count", 1, MOST_FIGURE, &count, error) &&
                 decode_who(line, 0, &phase.who, error);
    if (sound) {
        phase.elapsed_ns = field_to_ns(elapsed_s);
        phase.count = (uint64_t)fmax(count, 1);
        events_add_phase(events, &phase);
    }
    who_free(&phase.who);
    return sound;
}

bool decode_event(const json_t *line, Events *events, Error *error)
{
    const char *type = field_text(line, "type");
    if (strcmp(type, "spike") == 0)
        return decode_spike(line, events, error);
    if (strcmp(type, "phase") == 0)
        return decode_phase(line, events, error);
    double missed = 0;
    if (strcmp(type, "missed") == 0 &&
        !field_required(line, "spikes", 0, MOST_FIGURE, &missed, error))
        return false;
    events->spikes_missed += (uint64_t)missed;
    return true;
}
