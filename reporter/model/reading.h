/* From deltas and baselines to the figures that users see. Pure arithmetic. */
#pragma once

#include "config/calibration.h"
#include "reporter/model/columns.h"
#include "reporter/model/delta.h"

typedef enum { STATE_OK, STATE_COARSE, STATE_NONE } State;

enum { CPU_ALL = -1 };

typedef struct {
    int cpu;
    State state;
    const char *reason;         /* for STATE_NONE; never needs quoting */
    double value[COLUMN_COUNT]; /* NAN where unknown */
    double span_s;              /* time measured, less the steal that the kernel knows of */
    double lost_s;              /* the part of it in use, before calibration; never negative */
} Row;

typedef struct {
    uint32_t count;
    Row *cpus;
    Row all;
    bool calibrated;
    int64_t time_ns; /* CLOCK_REALTIME at its end */
    int64_t elapsed_ns;
} Reading;

const char *state_name(State state);

/* `baseline` may be unknown: util is then all the time lost, the idle floor included. */
Row row_compute(int cpu, const Delta *delta, const Baseline *baseline, bool score_basis);

Row row_total(const Row *rows, uint32_t count);
