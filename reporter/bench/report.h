/* The result of commands, in each format. */
#pragma once

#include "common/buffer.h"
#include "reporter/bench/result.h"

void report_text(Buffer *out, const Result *result);
void report_json(Buffer *out, const Result *result);
void report_csv(Buffer *out, const Result *result);
void report_markdown(Buffer *out, const Result *result);
void report_html(Buffer *out, const Result *result);

typedef struct {
    const char *name;
    double per_s;
} Unit;

/* One in which the time has a few digits before the point. */
Unit unit_for(double seconds);

/* Sentences on what the figures do not show: of one outcome, or with NULL of the whole. */
Words report_notes(const Result *result, const Outcome *outcome);
