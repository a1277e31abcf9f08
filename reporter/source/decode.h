/* From the JSON of a recording to a run and its readings. Nothing in it is trusted. */
#pragma once

#include "reporter/model/run.h"

#include <jansson.h>

typedef char Reason[96];

/* The first line of a recording. `run` starts zeroed, and is to be freed whatever the result. */
bool decode_run(const json_t *line, Run *run, Error *error);

/* What a first reading tells of a run that has no description, as with -o json. */
bool decode_run_of_reading(const json_t *line, Run *run, Error *error);

/*
 * Fills in a reading of the run's CPUs, with its gaps if it has room for them. Its rows' reasons
 * are kept in `reasons`, which has one more element for the total. `start_ns` is left alone if the
 * line has none.
 */
bool decode_reading(const json_t *line, const Run *run, Reading *reading, Reason *reasons,
                    Error *error);
