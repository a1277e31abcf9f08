/* A run: its description, and the feed of its readings. This is all that an output sees. */
#pragma once

#include "common/segment/segment.h"
#include "common/sys/topology.h"
#include "reporter/model/reading.h"

/* Raise this for any change that an older dtop would misread, and keep reading the old. */
enum { RECORDING_VERSION = 1 };

typedef struct {
    uint32_t id;
    Place place;
    Baseline baseline;
    const Group *group; /* or NULL */
} RunCpu;

typedef enum { BY_CPU, BY_CORE, BY_SOCKET, BY_NODE, LEVELS } Level;
extern const char *const level_names[LEVELS];

/* Its texts are printable, and empty where unknown. */
typedef struct Run Run;
struct Run {
    char host[65], kernel[72], cpu_model[160];
    char set[SET_NAME_LIMIT + 1]; /* a valid name */
    char yielding[32];
    int64_t interval_ns;
    bool score_basis;
    bool has_gaps;    /* its readings carry histograms */
    bool gaps_at_end; /* or rather only its summary does, which is much cheaper */
    bool has_who;     /* its readings carry names */
    bool traced;      /* by BPF, not from /proc */
    WhoBy who_by;
    int64_t spike_ns; /* the shortest that is logged; 0 if none is, or if that is not known */
    Level by;
    const Run *whole; /* the run of single CPUs behind one of groups; else NULL */
    uint32_t count;
    RunCpu *cpus; /* by rising id, as are the rows of each reading */
};

void run_free(Run *run);

/* The calibration's noise as a mean over the CPUs, or NAN unless all are calibrated. */
double run_noise_pct(const Run *run);

/* -1 if the run lacks that CPU. */
int run_index_of(const Run *run, uint32_t id);
CpuSet run_cpus(const Run *run);
/* As in "0-3,8"; newly allocated. */
char *run_cpu_list(const Run *run);

typedef enum {
    NEXT_READY,
    NEXT_WOKEN,   /* by the descriptor, a signal, or to look around in a long wait */
    NEXT_STOPPED, /* a signal asks us to finish */
    NEXT_ENDED,   /* a recording has no more */
    NEXT_FAILED,
} Next;

/* A source of readings: live burners, or a recording. A reading is valid until the next call. */
typedef struct Feed Feed;
struct Feed {
    Run *run;
    /* `wake_fd` may be -1. With `last`, a gap that is still open counts, as it cannot later. */
    Next (*next)(Feed *feed, int wake_fd, bool last, const Reading **reading, Error *error);
    /* Of all readings so far, of which there is at least one. */
    const Reading *(*summary)(Feed *feed);

    Feed *source; /* whose readings it passes on. The rest is for the origin, which has none. */

    /* Those after the last reading. The run is then over. */
    const Events *(*last_events)(Feed *feed);
    /* Live feeds with names only. The latest list again, for a row of the run or for CPU_ALL. */
    const WhoList *(*regroup)(Feed *feed, WhoBy by, int index);
    /* Live feeds only, else NULL. */
    void (*set_interval)(Feed *feed, int64_t interval_ns);
    /* Recordings only. Goes back to reading `index` or a little before, and returns which. */
    uint64_t (*rewind)(Feed *feed, uint64_t index);
};

Feed *feed_origin(Feed *feed);

/* For a feed that leaves its source's summary as it is. */
const Reading *feed_pass_summary(Feed *feed);
