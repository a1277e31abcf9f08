/* From deltas and baselines to the figures that users see. Pure arithmetic. */
#pragma once

#include "common/clock.h"
#include "common/sys/topology.h"
#include "config/calibration.h"
#include "reporter/model/columns.h"
#include "reporter/model/delta.h"
#include "reporter/model/events.h"
#include "reporter/model/gapstats.h"

typedef enum { STATE_OK, STATE_COARSE, STATE_NONE } State;

enum { CPU_ALL = -1, SECONDS_DECIMALS = 6 };

/* The CPUs of a core, a socket or a node, where --by makes one row of them. */
typedef struct {
    Place place;          /* -1 for what does not define it */
    uint32_t first, size; /* in the list of all groups' members */
    char label[24];
    char *cpu_list;
} Group;

typedef struct {
    int cpu; /* a group's first */
    State state;
    const char *reason;         /* for STATE_NONE; never needs quoting */
    double value[COLUMN_COUNT]; /* NAN where unknown */
    double span_s;              /* time measured, less the steal that the kernel knows of */
    double lost_s;              /* the part of it in use, before calibration; never negative */
    double irq_s;               /* the part of that in interrupts; recordings lack it */
    bool partial;               /* a total that lacks some of its CPUs */
    const Group *group;         /* or NULL */
} Row;

typedef struct {
    uint32_t count;
    Row *cpus;
    Row all;
    bool calibrated;
    int64_t time_ns;  /* CLOCK_REALTIME at its end */
    int64_t start_ns; /* CLOCK_MONOTONIC at its start, as tracers keep time */
    int64_t elapsed_ns;
    GapCounts *gaps;             /* one for each CPU, or NULL */
    WhoList who;                 /* in seconds of `elapsed_ns`; empty unless the run has names */
    Events events;               /* since the reading before */
    char phase[PHASE_NAME_SIZE]; /* the one going on at its end, or empty */
} Reading;

Reading reading_open(uint32_t count, bool with_gaps);
void reading_close(Reading *reading);

/*
 * Rounds the rows as the formats write them, so that a replay starts from the very same figures,
 * and makes the total.
 */
void reading_finish(Reading *reading);

/* Makes the list add up to the rows' util. Finishing a reading does this to its own. */
void reading_balance(const Reading *reading, WhoList *list);

GapStats reading_gapstats(const Reading *reading, uint32_t index);

Row row_without_reading(int cpu, const char *reason);

const char *state_name(State state);

/* `baseline` may be unknown: util is then all the time lost, the idle floor included. */
Row row_compute(int cpu, const Delta *delta, const Baseline *baseline, bool score_basis);

/* Rows without a reading are left out. */
Row row_total(const Row *rows, uint32_t count);
