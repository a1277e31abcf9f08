/* The little statistics that calibration and command costs need. */
#pragma once

#include <stddef.h>

/* A running mean and variance. Starts zeroed. */
typedef struct {
    double count, mean, squares;
} Moments;

void moments_add(Moments *moments, double value);

/* Student's two-sided 95% quantile, for one degree of freedom or more. */
double student_t95(double degrees);

/* Sorts the values, of which there is at least one. */
double median(double *values, size_t count);

/*
 * The median of the means of five consecutive groups: what recurs throughout counts, and what
 * happens once does not. There is at least one value.
 */
double median_of_means(const double *values, size_t count);

/* The root mean square distance from `centre`. */
double spread_around(const double *values, size_t count, double centre);
