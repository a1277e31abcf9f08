/* The burner processes of a set: starting, restarting and ending them. */
#pragma once

#include "burner/placement.h"
#include "burner/roll.h"
#include "burner/timebase.h"

typedef struct {
    uint32_t cpu;
    pid_t pid;        /* 0 while there is none */
    uint32_t deaths;  /* in quick succession */
    int64_t since_ns; /* when it last started */
    int64_t due_ns;   /* when to start it; INT64_MAX for never */
} Member;

/* In memory shared with our children, but not with readers. */
typedef struct {
    Roll roll;
    bool in_autogroup;
    pid_t newborn[CPU_LIMIT];
} CrewBoard;

typedef struct {
    const Segment *segment;
    Placement *placement;
    Timebase timebase;
    Member *members; /* one for each slot */
    uint32_t alive;
    CrewBoard *board;
} Crew;

void crew_open(Crew *crew, const Segment *segment, Placement *placement, Timebase timebase);

/* Starts every burner that is due. */
bool crew_start_due(Crew *crew, Error *error);

/* When the next one is, or INT64_MAX. */
int64_t crew_next_due_ns(const Crew *crew);

/* Notes deaths and schedules restarts. Fails once every burner has been given up. */
bool crew_reap(Crew *crew, Error *error);

/* Kills the burners and waits briefly for them. */
void crew_close(Crew *crew);
