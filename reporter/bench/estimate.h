/* From the batches of a command's runs to its cost, with a 95% interval. Pure. */
#pragma once

#include "reporter/bench/stretch.h"

/* Runs in a row, between two backgrounds. Its figures are totals. */
typedef struct {
    uint32_t round, runs;
    bool unburnt; /* it was timed without burners, and has no names */
    double span_s, wall_s, steal_s, operations;
    double rusage_s, orphans_s;
    double elapsed_s;             /* as wall_s, with the shell's start left in */
    double leftover_s;            /* how long the machine took to return to its background */
    double own_s;                 /* the command's, on the measured CPUs */
    double least_s;               /* what it cannot have cost less than */
    float excess_s[NAME_LIMIT];   /* each name's use beyond its background */
    float expected_s[NAME_LIMIT]; /* that background */
} Batch;

/* Fills in its span, steal and names. `doubt_s` gets the 95% interval of each excess. */
void batch_subtract(Batch *batch, const Stretch *during, const Background *before,
                    const Background *after, double *doubt_s);

/* Starts zeroed. */
typedef struct {
    Batch *batches;
    uint32_t count;
    double doubt_s[NAME_LIMIT]; /* of the first */
} Series;

typedef struct {
    double mean, ci95;
} Figure;

/* Figures are for one run. */
typedef struct {
    const Series *series;
    double *costs_s; /* of each batch */
    uint64_t runs;
    Figure cpu_s;
    Figure per_operation_s; /* NAN unless operations are counted */
    double span_s, wall_s, steal_s, operations;
    double rusage_s;  /* as `time` gives it, without the orphans' */
    double bias_s;    /* what repeating does not shrink */
    double omitted_s; /* bystanders' excess, which could not be told from none */
    WhoList who;
} Estimate;

/* The series has a batch or more, and its first was measured. `own_name` is for the list. */
Estimate estimate_of(const Series *series, const Roster *roster, uint32_t cpu_count,
                     const char *own_name);
void estimate_free(Estimate *estimate);

/*
 * Half the 95% interval of a sum of residuals, in the order in which they were measured. Neighbours
 * share a background and the machine's mood, so what they have in common counts too.
 */
double interval_of_residuals(const double *residuals, uint32_t count);
