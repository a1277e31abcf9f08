#include "reporter/model/stats.h"

#include "common/base.h"

#include <math.h>

void moments_add(Moments *moments, double value)
{
    double offset = value - moments->mean;
    moments->mean += offset / ++moments->count;
    moments->squares += offset * (value - moments->mean);
}

double student_t95(double degrees)
{
    static const double few[] = {12.706, 4.303, 3.182, 2.776};
    if (degrees < 5)
        return few[(size_t)degrees - 1];
    /* The Cornish-Fisher series: good to 0.1% from here on. */
    return 1.95996 + (2.3723 + (2.8225 + 2.5558 / degrees) / degrees) / degrees;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double median_of_means(const double *values, size_t count)
{
    double means[5];
    size_t groups = MIN(count, COUNT_OF(means));
    for (size_t group = 0; group < groups; group++) {
        Moments moments = {0};
        for (size_t i = group * count / groups; i < (group + 1) * count / groups; i++)
            moments_add(&moments, values[i]);
        means[group] = moments.mean;
    }
    return median(means, groups);
}

double spread_around(const double *values, size_t count, double centre)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (values[i] - centre) * (values[i] - centre);
    return sqrt(sum / (double)count);
}
