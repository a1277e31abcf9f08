#include "reporter/output/events_json.h"

#include "common/json.h"
#include "reporter/model/reading.h"

#include <math.h>

/* Leaves the object open. */
static void put_name(Buffer *out, WhoKind kind, const char *name, int32_t pid)
{
    json_raw(out, NULL, "{");
    json_text(out, "kind", who_kind_names[kind]);
    json_text(out, "name", name);
    json_fixed(out, "pid", pid ? (double)pid : NAN, 0);
}

void json_who(Buffer *out, const WhoList *list, double elapsed_s)
{
    json_raw(out, "who", "[");
    for (uint32_t i = 0; i < list->count; i++) {
        const WhoRow *row = &list->rows[i];
        put_name(out, row->kind, row->name, row->pid);
        if (elapsed_s > 0) {
            json_fixed(out, "cpu_pct", 100 * row->seconds / elapsed_s,
                       columns[COLUMN_UTIL].decimals);
            json_fixed(out, "count", row->count, 0);
        } else {
            json_fixed(out, "cpu_s", row->seconds, SECONDS_DECIMALS);
        }
        if (row->own)
            json_flag(out, "own", true);
        buffer_text(out, "}");
    }
    buffer_text(out, "]");
}

void json_causes(Buffer *out, const Spike *spike)
{
    json_raw(out, "causes", "[");
    for (const Cause *cause = spike->causes; cause < spike->causes + spike->cause_count; cause++) {
        put_name(out, cause->kind, cause->name, cause->pid);
        json_fixed(out, "us", cause->us, 1);
        buffer_text(out, "}");
    }
    buffer_text(out, "]");
}

static void put_start(Buffer *out, int64_t time_ns, int64_t start_ns, bool for_replay)
{
    json_fixed(out, "time", to_seconds(time_ns), SECONDS_DECIMALS);
    if (for_replay)
        json_fixed(out, "monotonic_start", to_seconds(start_ns), SECONDS_DECIMALS);
}

static void put_phase(Buffer *out, const char *type, const Phase *phase, bool for_replay)
{
    json_begin_line(out, type);
    json_text(out, "name", phase->name);
    put_start(out, phase->time_ns, phase->start_ns, for_replay);
    json_fixed(out, "elapsed", to_seconds(phase->elapsed_ns), SECONDS_DECIMALS);
    json_fixed(out, "cpu_s", phase->cpu_s, SECONDS_DECIMALS);
    json_fixed(out, "max_gap_us", phase->max_gap_us, 1);
    json_fixed(out, "count", (double)phase->count, 0);
    json_who(out, &phase->who, 0);
    json_end_line(out);
}

void json_events(Buffer *out, const Events *events, bool for_replay)
{
    for (uint32_t i = 0; i < events->spike_count; i++) {
        const Spike *spike = &events->spikes[i];
        json_begin_line(out, "spike");
        put_start(out, spike->time_ns, spike->start_ns, for_replay);
        json_fixed(out, "cpu", spike->cpu, 0);
        json_fixed(out, "length_us", spike->length_us, 1);
        json_causes(out, spike);
        json_end_line(out);
    }
    if (events->spikes_missed) {
        json_begin_line(out, "missed");
        json_fixed(out, "spikes", (double)events->spikes_missed, 0);
        json_end_line(out);
    }
    for (uint32_t i = 0; i < events->phase_count; i++)
        put_phase(out, "phase", &events->phases[i], for_replay);
}

void json_phase_totals(Buffer *out, const Events *totals)
{
    for (uint32_t i = 0; i < totals->phase_count; i++)
        put_phase(out, "phase_total", &totals->phases[i], false);
}
