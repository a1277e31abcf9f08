/* A feed that passes another's readings on, and writes each to a recording first. */
#pragma once

#include "reporter/model/run.h"
#include "reporter/output/sink.h"

typedef struct {
    Feed feed; /* first, so that a Feed is one of these */
    Sink *sink;
    bool begun, failed;
} Recorder;

Recorder recorder_open(Feed *source, Sink *sink);

/* Writes the summary, which marks the recording as whole. */
bool recorder_finish(Recorder *recorder, Error *error);
