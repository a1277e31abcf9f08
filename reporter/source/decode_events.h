/* From the JSON of a recording to lists of names, spikes and phases. Nothing in it is trusted. */
#pragma once

#include "reporter/model/events.h"
#include "reporter/source/fields.h"

/* The line's "who", if it has one: in percent of `elapsed_s`, or if that is 0 in seconds. */
bool decode_who(const json_t *line, double elapsed_s, WhoList *list, Error *error);

/* Adds the line to `events` if it is one, and else does nothing. */
bool decode_event(const json_t *line, Events *events, Error *error);

/* A line's two clocks. Without the monotonic one, *start_ns is -1. */
bool decode_start(const json_t *line, int64_t *time_ns, int64_t *start_ns, Error *error);
