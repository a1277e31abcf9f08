/* The job of showing a feed's readings: as lines or in the live view, and perhaps recorded too. */
#pragma once

#include "reporter/output/format.h"
#include "reporter/output/sink.h"

/* A full-screen view in place of lines. */
typedef bool View(Feed *feed, ColumnId lead, Error *error);

typedef struct {
    View *view; /* or NULL */
    const Format *format;
    ColumnId lead;
    Level by;
    uint64_t count; /* 0 for no limit */
    bool gaps;
    int64_t max_gap_ns; /* 0 for no limit */
    Sink *sink;
    Sink *recording; /* or NULL */
} MonitorOptions;

/* Returns the exit status. */
int monitor(Feed *feed, const MonitorOptions *options, Error *error);
