/* The job of -c: measuring the baselines anew, and storing them. */
#pragma once

#include "reporter/output/format.h"
#include "reporter/output/sink.h"
#include "reporter/source/attachment.h"

typedef struct {
    const char *path;
    int64_t duration_ns;
    bool force;
    const Format *format;
    Sink *sink;
} CalibrateOptions;

/* Fails too if some CPUs were left out; the others are stored all the same. */
bool calibrate(Attachment *attachment, const CalibrateOptions *options, Error *error);
