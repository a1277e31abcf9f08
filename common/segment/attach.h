/* Finding a running set of burners by name, as one who will believe its figures. */
#pragma once

#include "common/segment/segment.h"

typedef enum {
    SET_RUNNING,
    SET_ABSENT,   /* no segment, or one whose launcher is gone */
    SET_UNUSABLE, /* something is there that must not be believed */
} SetState;

/* Maps the set, waiting briefly for one that is starting. Fills `error` unless it runs. */
SetState set_find(Segment *segment, const char *name, Error *error);

/* The same, and counts as a reader until the segment is closed. Wakes parked burners. */
SetState set_attach(Segment *segment, const char *name, Error *error);

/* Whether a launcher holds the name. Not for one who is attached, whose lock it would drop. */
bool set_runs(const char *name);

/* Closes the segment. If the set ends with its last reader and that was us, waits until it has. */
void set_detach(Segment *segment);

/* Waits for the set's launcher to exit. False if it has not after 5 s. */
bool set_await_end(const Segment *segment);
