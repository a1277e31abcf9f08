/* The feed from a recording: a stretch of it, some of its CPUs, at its interval or a longer one. */
#pragma once

#include "reporter/model/merge.h"
#include "reporter/source/recording.h"

typedef struct {
    const char *path;
    const char *cpus;       /* or NULL for all */
    int64_t from_ns, to_ns; /* from the run's start; `to_ns` is 0 for its end */
    int64_t interval_ns;    /* or 0 for the recording's */
    GapUse gaps;
    int64_t spike_ns; /* or 0 for all that are recorded */
    bool needs_who;
    WhoBy who_by; /* WHO_GROUPINGS for whichever is recorded */
    bool may_go_back;
    bool sets_basis, score_basis;
} ReplayRequest;

enum { REPLAY_BOOKMARKS = 1024 };

typedef struct {
    Feed feed; /* first, so that a Feed is one of these */
    ReplayRequest request;
    Recording recording;
    Run run;
    uint32_t *chosen; /* for each of its CPUs, the index in the recording */
    Reading selected;
    Events last_events;
    Merge group, whole;
    uint64_t index; /* of the next reading */
    bool ended;
    /* Of every `stride`th reading. The stride doubles whenever they run out. */
    Bookmark bookmarks[REPLAY_BOOKMARKS];
    uint64_t stride;
} ReplayFeed;

/* To be closed whatever the result. */
bool replay_open(ReplayFeed *replay, const ReplayRequest *request, Error *error);
void replay_close(ReplayFeed *replay);
