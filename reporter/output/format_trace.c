/* -o trace: trace-event JSON with a counter track for each CPU, for Perfetto. */
#include "reporter/output/format.h"

#include "common/clock.h"
#include "common/json.h"
#include "reporter/output/events_text.h"

#include <math.h>

/* A CPU's spikes are on the track with its id plus this. */
enum { PHASE_TRACK = 2, SPIKE_TRACKS = 10 };

/* The state is which tracks have been named. */
typedef struct {
    CpuSet cpus;
    bool phases;
} Named;

static void begin(Report *report)
{
    report->state = must(calloc(1, sizeof(Named)));
    buffer_text(report->out, "{\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":1,\"name\":"
                             "\"process_name\",\"args\":{\"name\":\"dtop\"}}");
}

/* A counter holds its value until the next event, so each stands at its interval's start. */
static void put_reading(Report *report, const Reading *reading)
{
    Buffer *out = report->out;
    ColumnId lead = report->lead;
    for (const Row *row = reading->cpus; row < reading->cpus + reading->count; row++) {
        buffer_text(out, ",\n{\"pid\":1,\"tid\":1,\"ts\":");
        buffer_number(out, (double)reading->start_ns / NS_PER_US, 0, 0, "0");
        buffer_text(out, ",\"name\":\"");
        buffer_text(out, level_names[report->run->by]);
        put_cpu(out, row, 0, "");
        if (isnan(row->value[lead])) {
            buffer_text(out, ": no reading\",\"ph\":\"i\",\"s\":\"p\"}");
            continue;
        }
        buffer_text(out, "\",\"ph\":\"C\",\"args\":{\"");
        buffer_text(out, columns[lead].name);
        buffer_text(out, "\":");
        buffer_number(out, row->value[lead], 0, columns[lead].decimals, "0");
        buffer_text(out, "}}");
    }
}

static void name_track(Buffer *out, uint32_t track, const char *name)
{
    buffer_printf(out,
                  ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%u,\"name\":\"thread_name\","
                  "\"args\":{\"name\":\"%s\"}}",
                  track, name);
}

/* Leaves its arguments open. */
static void put_slice(Buffer *out, uint32_t track, const char *name, int64_t start_ns,
                      double length_us)
{
    buffer_printf(out, ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%u", track);
    json_fixed(out, "ts", (double)start_ns / NS_PER_US, 0);
    json_fixed(out, "dur", length_us, 1);
    json_text(out, "name", name);
    json_raw(out, "args", "{");
}

/* A spike goes by the name of its largest cause. */
static void put_spike(Buffer *out, Named *named, const Spike *spike)
{
    if (!cpus_has(&named->cpus, spike->cpu)) {
        AUTO_FREE char *name = text_format("cpu%u spikes", spike->cpu);
        name_track(out, SPIKE_TRACKS + spike->cpu, name);
        cpus_add(&named->cpus, spike->cpu);
    }
    const Cause *largest = spike->causes;
    for (uint32_t i = 1; i < spike->cause_count; i++)
        largest = spike->causes[i].us > largest->us ? &spike->causes[i] : largest;
    CLEANUP(buffer_free) Buffer causes = {0};
    text_causes(&causes, spike);
    put_slice(out, SPIKE_TRACKS + spike->cpu, largest->name, spike->start_ns, spike->length_us);
    json_text(out, "causes", buffer_string(&causes));
    buffer_text(out, "}}");
}

static void put_events(Report *report, const Events *events)
{
    Buffer *out = report->out;
    Named *named = report->state;
    for (uint32_t i = 0; i < events->spike_count; i++)
        put_spike(out, named, &events->spikes[i]);
    if (events->spikes_missed)
        complain("missed %ju spikes, as there were too many", (uintmax_t)events->spikes_missed);
    for (uint32_t i = 0; i < events->phase_count; i++) {
        const Phase *phase = &events->phases[i];
        if (!named->phases)
            name_track(out, PHASE_TRACK, "phases");
        named->phases = true;
        put_slice(out, PHASE_TRACK, phase->name, phase->start_ns,
                  (double)phase->elapsed_ns / NS_PER_US);
        json_fixed(out, "cpu_s", phase->cpu_s, SECONDS_DECIMALS);
        buffer_text(out, "}}");
    }
}

static void end(Report *report)
{
    buffer_text(report->out, "\n]}\n");
}

const Format format_trace = {
    .begin = begin, .events = put_events, .reading = put_reading, .end = end};
