/* The launcher's watch over a running set: signals, deaths, readers, and the segment itself. */
#pragma once

#include "burner/launcher/workers.h"
#include "common/sys/cpulock.h"

typedef struct {
    int signal_fd, inotify_fd;
} Watch;

/* Blocks the signals that end a launcher. From here on they wait for supervise(). */
bool watch_signals(Watch *watch, Error *error);
bool watch_segment(Watch *watch, const Segment *segment, Error *error);
void watch_close(Watch *watch);

/* The times start at 0. */
typedef struct {
    const CpuLocks *locks;
    int64_t check_at_ns;  /* when to look at the quota again */
    int64_t shared_at_ns; /* when other work was last seen under it */
} Parking;

/* Parks or wakes the burners, for lack of readers or for a quota that other work needs. */
void supervise_parking(const Segment *segment, bool on_demand, Parking *parking);

/* Returns when the set should end: true if that was asked for. */
bool supervise(const Watch *watch, Workers *workers, Parking *parking, const Options *options,
               Error *error);
