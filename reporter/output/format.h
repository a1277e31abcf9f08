/* The one interface of the output formats. A hook that a format has no use for is NULL. */
#pragma once

#include "common/buffer.h"
#include "reporter/model/run.h"

typedef struct {
    Buffer *out;
    const Run *run;
    ColumnId lead;       /* the figure that the mode is about: util or perf */
    bool gaps;           /* the summary is to show their percentiles */
    Events phase_totals; /* so far */
    void *state;         /* the format's own; freed after `end` */
} Report;

typedef struct {
    void (*begin)(Report *report);
    void (*events)(Report *report, const Events *events); /* before the reading that has them */
    void (*reading)(Report *report, const Reading *reading);
    void (*summary)(Report *report, const Reading *reading);
    void (*end)(Report *report);

    /* For -c. Text stands in for a format without `calibrated`. */
    void (*calibrating)(Report *report);
    void (*calibrated)(Report *report, const char *path);

    bool replaces_file; /* --out holds the latest reading only */
    bool is_page;       /* it is written whole at the end, and shows all that can be had */
} Format;

extern const Format format_text, format_json, format_csv, format_prometheus, format_trace,
    format_classic, format_html;

static inline void put_cpu(Buffer *out, const Row *row, int width, const char *name_of_all)
{
    if (row->group)
        buffer_printf(out, "%*s", width, row->group->label);
    else
        buffer_number(out, row->cpu == CPU_ALL ? __builtin_nan("") : row->cpu, width, 0,
                      name_of_all);
}
