#include "reporter/output/recorder.h"

#include "reporter/output/events_json.h"
#include "reporter/output/format_json.h"

static bool write_line(Recorder *recorder, const char *type, const Reading *reading, Error *error)
{
    json_events(&recorder->sink->buffer, &reading->events, true);
    json_reading(&recorder->sink->buffer, type, reading, JSON_FOR_REPLAY);
    recorder->failed = !sink_flush(recorder->sink, error) ||
                       (recorder->sink->reader_left &&
                        !fail(error, "cannot write %s: its reader has gone", recorder->sink->name));
    return !recorder->failed;
}

static Next next(Feed *feed, int wake_fd, bool last, const Reading **reading, Error *error)
{
    Recorder *recorder = (Recorder *)feed;
    Next step = feed->source->next(feed->source, wake_fd, last, reading, error);
    recorder->begun |= step == NEXT_READY;
    return step != NEXT_READY || write_line(recorder, "interval", *reading, error) ? step
                                                                                   : NEXT_FAILED;
}

Recorder recorder_open(Feed *source, Sink *sink)
{
    json_run(&sink->buffer, source->run);
    return (Recorder){{source->run, next, feed_pass_summary, source}, sink};
}

bool recorder_finish(Recorder *recorder, Error *error)
{
    if (!recorder->begun || recorder->failed)
        return true;
    Feed *origin = feed_origin(&recorder->feed);
    json_events(&recorder->sink->buffer, origin->last_events(origin), true);
    return write_line(recorder, "summary", origin->summary(origin), error);
}
