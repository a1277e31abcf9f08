/* From the machine's load around and during a command to its cost, with a 95% interval. Pure. */
#pragma once

#include "reporter/model/stats.h"

#include <stdbool.h>
#include <stdint.h>

/* The machine's load without the command, in CPUs, over equal windows. */
typedef struct {
    Moments load;
    double window_s;
} Background;

typedef struct {
    double wall_s; /* the command's own */
    double span_s; /* the time measured, which is a little longer */
    double busy_s; /* CPU seconds that the machine used in it */
    double rusage_s;
} Execution;

/* The runs of one command. Starts zeroed. */
typedef struct {
    Moments cpu_s, wall_s, rusage_s;
    Moments noise_s; /* each run's interval, from the background's spread */
    Moments bias_s;  /* what repeating does not shrink */
} Estimate;

/* Returns the run's cost. */
double estimate_add(Estimate *estimate, const Execution *run, const Background *before,
                    const Background *after, uint32_t cpu_count);

double estimate_ci95(const Estimate *estimate);

typedef struct {
    double ratio, ratio_ci95; /* second over first; NAN if the first may be zero */
    double difference_s, difference_ci95_s;
    bool distinguishable;
} Comparison;

/* `differences` holds second minus first for each round, of which there are two or more. */
Comparison estimate_compare(const Estimate *first, const Estimate *second,
                            const Moments *differences);
