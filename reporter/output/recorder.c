#include "reporter/output/recorder.h"

#include "common/clock.h"
#include "common/json.h"
#include "common/version.h"
#include "reporter/output/format_json.h"

#include <math.h>

static void put_id(Buffer *out, const char *key, int32_t id)
{
    json_fixed(out, key, id < 0 ? (double)NAN : id, 0);
}

static void put_run(Buffer *out, const Run *run)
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
    json_raw(out, "cpus", "[");
    for (const RunCpu *cpu = run->cpus; cpu < run->cpus + run->count; cpu++) {
        json_raw(out, NULL, "{");
        json_fixed(out, "cpu", cpu->id, 0);
        put_id(out, "core", cpu->place.core);
        put_id(out, "socket", cpu->place.socket);
        put_id(out, "node", cpu->place.node);
        json_baseline(out, &cpu->baseline);
        buffer_text(out, "}");
    }
    buffer_text(out, "]");
    json_end_line(out);
}

static bool write_line(Recorder *recorder, const char *type, const Reading *reading, Error *error)
{
    json_reading(&recorder->sink->buffer, type, reading, JSON_FOR_REPLAY);
    recorder->failed = !sink_flush(recorder->sink, error) ||
                       (recorder->sink->reader_left &&
                        !fail(error, "cannot write %s: its reader has gone", recorder->sink->name));
    return !recorder->failed;
}

static Next next(Feed *feed, int wake_fd, bool last, const Reading **reading, Error *error)
{
    Recorder *recorder = (Recorder *)feed;
    Next step = recorder->source->next(recorder->source, wake_fd, last, reading, error);
    recorder->begun |= step == NEXT_READY;
    return step != NEXT_READY || write_line(recorder, "interval", *reading, error) ? step
                                                                                   : NEXT_FAILED;
}

static const Reading *summary(Feed *feed)
{
    Feed *source = ((Recorder *)feed)->source;
    return source->summary(source);
}

static void set_interval(Feed *feed, int64_t interval_ns)
{
    Feed *source = ((Recorder *)feed)->source;
    source->set_interval(source, interval_ns);
}

Recorder recorder_open(Feed *source, Sink *sink)
{
    put_run(&sink->buffer, source->run);
    return (Recorder){
        {source->run, next, summary, source->set_interval ? set_interval : NULL}, source, sink};
}

bool recorder_finish(Recorder *recorder, Error *error)
{
    return !recorder->begun || recorder->failed ||
           write_line(recorder, "summary", summary(&recorder->feed), error);
}
