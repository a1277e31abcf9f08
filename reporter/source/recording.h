/* A recording, or the output of -o json, read one reading at a time. */
#pragma once

#include "reporter/source/decode.h"
#include "reporter/source/lines.h"

typedef enum { GAPS_UNUSED, GAPS_IF_RECORDED, GAPS_NEEDED } GapUse;

/* Enough to go on from between two readings. */
typedef struct {
    LinePosition line;
    int64_t offset_ns; /* the length of all readings before */
} Bookmark;

typedef struct {
    Lines lines;
    Run run;
    bool described; /* by a first line, so that it must end with a summary */
    Reading latest, summary;
    Events events; /* since the latest reading */
    Reason *reasons;
    int64_t offset_ns;
    json_t *pending;   /* a first reading, which has stood in for the description */
    Bookmark at_start; /* of the first reading */
    uint32_t summaries;
    bool summary_is_last;
    bool cut; /* in the middle of a line */
} Recording;

/* Reads the description. To be closed whatever the result. */
bool recording_open(Recording *recording, const char *path, GapUse gaps, bool may_go_back,
                    Error *error);
void recording_close(Recording *recording);

/* NEXT_READY with recording->latest filled in, NEXT_ENDED, NEXT_STOPPED or NEXT_FAILED. */
Next recording_read(Recording *recording, Error *error);

/* These two hold once it has ended. The summary is NULL unless one covers all the readings. */
bool recording_is_cut(const Recording *recording);
const Reading *recording_summary(const Recording *recording);

Bookmark recording_bookmark(const Recording *recording);
void recording_go_back(Recording *recording, Bookmark bookmark);
