/* The calibration file: what each CPU's burner achieves on an idle machine. */
#pragma once

#include "common/sys/cpus.h"

enum { CALIBRATION_VERSION = 1 };

/* One CPU at rest. `free_pct` is 0 where there is no calibration. */
typedef struct {
    double score;
    double free_pct;  /* share of the CPU that its burner soaked */
    double irq_pct;   /* share that went to interrupts */
    double noise_pct; /* standard deviation of free_pct over a second */
} Baseline;

static inline bool baseline_known(const Baseline *baseline)
{
    return baseline->free_pct > 0;
}

typedef struct {
    char cpu_model[160];
    char burn_loop[32];
    char kernel[72]; /* of the latest calibration; for the record only */
    char date[32];   /* the same */
} Conditions;

typedef struct {
    Conditions conditions;
    Baseline cpus[CPU_LIMIT]; /* by CPU id */
} Calibration;

/* This machine, now. */
Conditions conditions_here(const char *burn_loop);

/* Whether figures taken under one hold under the other. */
bool conditions_match(const Conditions *a, const Conditions *b);

/* Whether `old` is from this CPU model and an earlier burn loop, and so of no more use. */
bool conditions_outdated(const Conditions *old, const Conditions *now);

/* `calibration` starts zeroed. */
bool calibration_load(Calibration *calibration, const char *path, Error *error);

/* The text of the file, newly allocated. */
char *calibration_format(const Calibration *calibration);
