/* The one interface of the output formats. A hook that a format has no use for is NULL. */
#pragma once

#include "common/buffer.h"
#include "reporter/model/run.h"

typedef struct {
    Buffer *out;
    const Run *run;
    ColumnId lead; /* the figure that the mode is about: util or perf */
    bool gaps;     /* the summary is to show their percentiles */
    void *state;   /* the format's own; freed after `end` */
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

static inline void put_cpu(Buffer *out, const Row *row, int width, const char *name_of_all)
{
    buffer_number(out, row->cpu == CPU_ALL ? __builtin_nan("") : row->cpu, width, 0, name_of_all);
}
