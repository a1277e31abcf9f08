/* Judging costs against one another and against a limit, and runs against their fellows. Pure. */
#pragma once

#include "reporter/bench/estimate.h"

typedef struct {
    Figure ratio; /* second over first; NAN if the first may be zero */
    Figure difference_s;
    bool distinguishable;
} Comparison;

/* Of two commands that ran in the same rounds: by the run, or else by the operation. */
Comparison compare_paired(const Estimate *first, const Estimate *second, bool by_operations);

/* Of two costs that were measured apart. */
Comparison compare_apart(Figure first, Figure second);

typedef enum { VERDICT_PASS, VERDICT_UNDECIDED, VERDICT_WORSE } Verdict;
extern const char *const verdict_names[];

/* The limit is passed or exceeded only if the whole interval says so. */
Verdict gate(const Comparison *comparison, double limit_pct);

/* By what share burners slowed a series' runs. The interval is infinite while it cannot be told. */
Figure slowdown_of(const Series *series);

/* Marks the values that lie far from their median. Returns how many do. */
uint32_t find_outliers(const double *values, size_t count, bool *marks);
