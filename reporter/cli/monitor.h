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
    uint64_t count; /* 0 for no limit */
    bool gaps;
    Sink *sink;
    Sink *recording; /* or NULL */
} MonitorOptions;

bool monitor(Feed *feed, const MonitorOptions *options, Error *error);
