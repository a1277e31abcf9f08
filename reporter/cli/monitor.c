#include "reporter/cli/monitor.h"

#include "reporter/output/recorder.h"

/* Counts the readings that it writes in *count. */
static bool follow(Feed *feed, const MonitorOptions *options, Report *report, uint64_t *count,
                   Error *error)
{
    uint64_t limit = options->count ? options->count : UINT64_MAX;
    while (*count < limit && !options->sink->reader_left) {
        const Reading *reading = NULL;
        Next step = feed->next(feed, -1, *count + 1 == limit, &reading, error);
        if (step == NEXT_WOKEN)
            continue;
        if (step != NEXT_READY)
            return step != NEXT_FAILED;
        options->format->reading(report, reading);
        if (!sink_flush(options->sink, error))
            return false;
        ++*count;
    }
    return true;
}

static bool write_lines(Feed *feed, const MonitorOptions *options, Error *error)
{
    const Format *format = options->format;
    Sink *sink = options->sink;
    Report report = {&sink->buffer, feed->run, options->lead, options->gaps};
    if (format->begin)
        format->begin(&report);
    uint64_t count = 0;
    bool ok = sink_flush_frame(sink, error) && follow(feed, options, &report, &count, error);
    /* What was measured still gets its summary when the burners have gone. */
    if (format->summary && count > (options->gaps ? 0 : 1))
        format->summary(&report, feed->summary(feed));
    if (format->end)
        format->end(&report);
    free(report.state);
    if (sink->kind == SINK_REPLACE && !sink->keep && count > 0 &&
        (options->count == 1 || feed->rewind))
        complain("%s is removed at exit; to keep a reading, redirect the output", sink->name);
    Error later;
    return sink_flush_frame(sink, ok ? error : &later) && ok;
}

bool monitor(Feed *feed, const MonitorOptions *options, Error *error)
{
    Recorder recorder = {0};
    if (options->recording) {
        recorder = recorder_open(feed, options->recording);
        feed = &recorder.feed;
    }
    bool ok = options->view ? options->view(feed, options->lead, error)
                            : write_lines(feed, options, error);
    Error later;
    return recorder_finish(&recorder, ok ? error : &later) && ok;
}
