/* The burner processes of a set: starting, restarting and ending them. */
#pragma once

#include "burner/launcher/placement.h"
#include "burner/policy/rate.h"

typedef struct {
    uint32_t cpu;
    pid_t pid;        /* 0 while there is none */
    uint32_t deaths;  /* in quick succession */
    int status;       /* of the last, as waitpid() gives it */
    int64_t since_ns; /* when it last started */
    int64_t due_ns;   /* when to start it; INT64_MAX for never */
} Worker;

/* In memory shared with our children, but not with readers. */
typedef struct {
    bool in_autogroup;
    pid_t pids[CPU_LIMIT];
} Forked;

typedef struct {
    const Segment *segment;
    Placement *placement;
    Rate rate;
    Worker *all; /* one for each slot */
    uint32_t alive;
    Forked *forked;
} Workers;

void workers_open(Workers *workers, const Segment *segment, Placement *placement, Rate rate);

/* Starts every burner that is due. */
bool workers_start_due(Workers *workers, Error *error);

/* When the next one is, or INT64_MAX. */
int64_t workers_next_due_ns(const Workers *workers);

/* Notes deaths and schedules restarts. Fails once every burner has been given up. */
bool workers_reap(Workers *workers, Error *error);

/* Kills the burners and waits briefly for them. */
void workers_close(Workers *workers);
