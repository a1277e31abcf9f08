/* Whole numbers, durations and percentages as people type them, with bounds. */
#pragma once

#include "common/error.h"

bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count, Error *error);

/* Seconds, or a number with the unit us, ms, s, m, h or d. From 1 ms to 365 days. */
bool parse_duration(const char *text, int64_t *ns, Error *error);

/* The same, or zero. */
bool parse_offset(const char *text, int64_t *ns, Error *error);
/* As a duration, but from 1 us; from 10 s up, the unit is needed. */
bool parse_gap(const char *text, int64_t *ns, Error *error);

/* The '%' is needed: 0.05 could mean either. */
bool parse_percent(const char *text, double *percent, Error *error);
