#include "reporter/monitor.h"

#include "common/segment/gaps.h"
#include "reporter/baselines.h"
#include "reporter/format.h"

/* Returns how many readings were written; *ok is false if something failed. */
static uint64_t follow(Session *session, const Format *format, Report *report, Sink *sink, bool *ok,
                       Error *error)
{
    const Options *options = session->options;
    uint64_t limit = options->step ? 1 : options->count ? options->count : UINT64_MAX;
    uint64_t count = 0;
    *ok = sink_flush_frame(sink, error);
    while (*ok && count < limit && !sink->reader_left) {
        Step step = session_next(session, error);
        if (step != STEP_SAMPLED) {
            *ok = step == STEP_STOPPED;
            break;
        }
        if (count + 1 == limit)
            sampler_close_gaps(&session->sampler);
        format->reading(report, session_reading(session));
        *ok = sink_flush(sink, error);
        count++;
    }
    return count;
}

static GapCounts *mark_gaps(const Sampler *sampler)
{
    GapCounts *gaps = must(calloc(sampler->count, sizeof *gaps));
    for (uint32_t i = 0; i < sampler->count; i++)
        gapcounts_mark(&gaps[i], sampler->probes[i].slot);
    return gaps;
}

/* The histograms run on past the last reading, so the longest gap must as well. */
static void close_gaps(Session *session, GapCounts *gaps)
{
    for (uint32_t i = 0; i < session->sampler.count; i++) {
        const Probe *probe = &session->sampler.probes[i];
        gapcounts_gain(&gaps[i], probe->slot);
        int64_t latest_ns = gaps_longest_between(probe->slot, probe->zero.tally[TALLY_GAPS],
                                                 counter_get(&probe->slot->tally[TALLY_GAPS]));
        session->sums[i].longest_gap_ns = MAX(session->sums[i].longest_gap_ns, latest_ns);
    }
}

bool monitor_readings(Session *session, Sink *sink, Error *error)
{
    const Options *options = session->options;
    const Format *format = format_of(options);
    Report report = {&sink->buffer, session};
    if (!session_begin(session, options->interval_ns, error))
        return false;
    AUTO_FREE GapCounts *gaps = options->gaps ? mark_gaps(&session->sampler) : NULL;
    if (format->begin)
        format->begin(&report);
    bool ok = true;
    uint64_t count = follow(session, format, &report, sink, &ok, error);

    /* What was measured still gets its summary when the burners have gone. */
    if (format->summary && count > (gaps ? 0 : 1)) {
        const Reading *summary = session_summary(session);
        if (gaps)
            close_gaps(session, gaps);
        report.gaps = gaps;
        format->summary(&report, summary);
    }
    if (format->end)
        format->end(&report);
    free(report.state);
    if (sink->kind == SINK_REPLACE && (options->step || options->count == 1))
        complain("%s is removed at exit; to keep one reading, redirect the output", sink->name);
    Error later;
    return sink_flush_frame(sink, ok ? error : &later) && ok;
}

bool monitor_calibration(Session *session, Sink *sink, Error *error)
{
    const Format *format = format_of(session->options);
    format = format->calibrated ? format : &format_text;
    Report report = {&sink->buffer, session};
    if (format->calibrating)
        format->calibrating(&report);
    CalibrateResult result =
        sink_flush_frame(sink, error) ? baselines_renew(session, error) : CALIBRATION_FAILED;
    if (result > CALIBRATED_IN_PART)
        return false;
    AUTO_FREE char *path = baselines_path(session->options);
    format->calibrated(&report, path);
    return sink_flush(sink, error) && result == CALIBRATED;
}
