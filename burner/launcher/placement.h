/* Where burners go so that they yield to every other scheduling group, by the best means open. */
#pragma once

#include "common/segment/segment.h"
#include "common/sys/cgroup.h"
#include "config/options.h"

typedef struct {
    Yielding yielding;
    Cgroup home;           /* the launcher's own group; version 0 if there is no tree */
    char *directory;       /* the cgroup that we write burners into, or NULL */
    bool owns_directory;   /* we made it */
    bool by_systemd;       /* it makes the group, in dtop.slice */
    int hold_fd;           /* see remains.h */
    SegmentData *announce; /* where readers and the next launch learn of all this */
} Placement;

/* Chooses the means, and makes a cgroup if that is one. To be closed whatever the result. */
bool placement_open(Placement *placement, const Options *options, SegmentData *data, Error *error);

/* Moves new burners to their place. If that is refused, `yielding` falls to the next best means. */
bool placement_admit(Placement *placement, const pid_t *pids, uint32_t count, Error *error);

/* Takes a burner out of its idle group again, so that it can die promptly on a busy CPU. */
void placement_release(const Placement *placement, pid_t pid);

/* Removes the cgroup if we made it. */
void placement_close(Placement *placement);

/* Starts a new session, whose autogroup then holds no process but the caller and its children. */
bool placement_enter_autogroup(void);
