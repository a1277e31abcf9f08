#include "reporter/cli/monitor.h"

#include "reporter/cli/gaplimit.h"
#include "reporter/model/groups.h"
#include "reporter/model/phasetally.h"
#include "reporter/output/events_text.h"
#include "reporter/output/recorder.h"

static void put_events(const Format *format, Report *report, const Events *events)
{
    events_sum_phases(&report->phase_totals, events);
    if (format->events)
        format->events(report, events);
}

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
        put_events(options->format, report, &reading->events);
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
    Feed *origin = feed_origin(feed);
    Report report = {&sink->buffer, feed->run, options->lead, options->gaps};
    if (format->begin)
        format->begin(&report);
    uint64_t count = 0;
    bool ok = sink_flush_frame(sink, error) && follow(feed, options, &report, &count, error);

    /* What was measured still gets its summary when the burners have gone. */
    put_events(format, &report, origin->last_events(origin));
    if (format->summary && count > (options->gaps || format->is_page ? 0 : 1))
        format->summary(&report, feed->summary(feed));
    if (format->end)
        format->end(&report);
    bool has_result = format->is_page ? count > 0 : report.phase_totals.phase_count > 0;
    free(report.state);
    events_clear(&report.phase_totals);
    if (sink->kind == SINK_REPLACE && !sink->keep && count > 0 &&
        (options->count == 1 || origin->rewind))
        complain("%s is removed at exit; to keep a reading, redirect the output", sink->name);
    Error later;
    return (has_result ? sink_flush : sink_flush_frame)(sink, ok ? error : &later) && ok &&
           (has_result || !format->is_page || fail(error, "the run ended before a first reading"));
}

/* The view has no room for the phases' costs, so they follow it. A recording can be asked again. */
static bool show_view(Feed *feed, const MonitorOptions *options, Error *error)
{
    if (feed_origin(feed)->rewind)
        return options->view(feed, options->lead, error);
    CLEANUP(phasetally_close) PhaseTally tally = phasetally_open(feed);
    bool ok = options->view(&tally.feed, options->lead, error);
    text_phase_totals(&options->sink->buffer, phasetally_finish(&tally));
    return ok && sink_flush(options->sink, error);
}

int monitor(Feed *feed, const MonitorOptions *options, Error *error)
{
    Recorder recorder = {0};
    if (options->recording) {
        recorder = recorder_open(feed, options->recording);
        feed = &recorder.feed;
    }
    GapLimit limit = gaplimit_open(feed, options->max_gap_ns);
    if (options->max_gap_ns)
        feed = &limit.feed;
    CLEANUP(group_feed_close) GroupFeed grouping = {0};
    if (options->by != BY_CPU) {
        if (!group_feed_open(&grouping, feed, options->by, error))
            return EXIT_FAILURE;
        feed = &grouping.feed;
    }

    bool ok = (options->view ? show_view : write_lines)(feed, options, error);
    Error later;
    if (!recorder_finish(&recorder, ok ? error : &later) || !ok)
        return EXIT_FAILURE;
    return options->max_gap_ns ? gaplimit_verdict(&limit, error) : EXIT_SUCCESS;
}
