/* The one interface of the output formats. A hook that a format has no use for is NULL. */
#pragma once

#include "reporter/buffer.h"
#include "reporter/model/gapstats.h"
#include "reporter/session.h"

typedef struct {
    Buffer *out;
    const Session *session;
    const GapCounts *gaps; /* for the summary, one for each CPU; NULL without --gaps */
    void *state;           /* the format's own; freed after `end` */
} Report;

typedef struct {
    void (*begin)(Report *report);
    void (*reading)(Report *report, const Reading *reading);
    void (*summary)(Report *report, const Reading *reading);
    void (*end)(Report *report);

    /* For -c. Text stands in for a format without `calibrated`. */
    void (*calibrating)(Report *report);
    void (*calibrated)(Report *report, const char *path);

    bool replaces_file; /* --out holds the latest reading only */
} Format;

extern const Format format_text, format_json, format_csv, format_prometheus, format_trace,
    format_classic;

static inline const Format *format_of(const Options *options)
{
    static const Format *const formats[] = {
        [OUTPUT_TEXT] = &format_text,   [OUTPUT_JSON] = &format_json,
        [OUTPUT_CSV] = &format_csv,     [OUTPUT_PROMETHEUS] = &format_prometheus,
        [OUTPUT_TRACE] = &format_trace, [OUTPUT_CLASSIC] = &format_classic,
    };
    return formats[options->output];
}

/* The figure that a mode is about. */
static inline ColumnId lead_column(uint32_t mode)
{
    return mode == MODE_PERFORMANCE ? COLUMN_PERF : COLUMN_UTIL;
}

static inline void put_cpu(Buffer *out, const Row *row, int width, const char *name_of_all)
{
    buffer_number(out, row->cpu == CPU_ALL ? __builtin_nan("") : row->cpu, width, 0, name_of_all);
}

static inline GapStats report_gapstats(const Report *report, uint32_t index)
{
    return gapstats_of(&report->gaps[index], report->session->sums[index].longest_gap_ns);
}
