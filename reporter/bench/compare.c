#include "reporter/bench/compare.h"

#include "reporter/model/stats.h"

#include <math.h>
#include <string.h>

const char *const verdict_names[] = {"pass", "cannot tell", "worse"};

/* A batch's part in the error of its command's mean. */
static double residual_of(const Estimate *estimate, uint32_t index, bool by_operations)
{
    const Batch *batch = &estimate->series->batches[index];
    double runs = (double)estimate->runs;
    return by_operations
               ? (estimate->costs_s[index] - estimate->per_operation_s.mean * batch->operations) /
                     (runs * estimate->operations)
               : (estimate->costs_s[index] - estimate->cpu_s.mean * batch->runs) / runs;
}

/* Of second minus `factor` times first. What is alike for both drops out, their bias too. */
static double paired_interval(const Estimate *first, const Estimate *second, double factor,
                              bool by_operations)
{
    uint32_t count = MIN(first->series->count, second->series->count);
    AUTO_FREE double *residuals = must(calloc(count, sizeof *residuals));
    for (uint32_t i = 0; i < count; i++)
        residuals[i] =
            residual_of(second, i, by_operations) - factor * residual_of(first, i, by_operations);
    double of_first = by_operations ? factor / first->operations : factor;
    double of_second = by_operations ? 1 / second->operations : 1;
    return hypot(interval_of_residuals(residuals, count),
                 of_second * second->bias_s - of_first * first->bias_s) +
           fabs(of_second * second->omitted_s - of_first * first->omitted_s);
}

static Comparison begin_comparison(Figure first, Figure second, double difference_ci95)
{
    double difference = second.mean - first.mean;
    return (Comparison){{first.mean > first.ci95 ? second.mean / first.mean : NAN, NAN},
                        {difference, difference_ci95},
                        fabs(difference) > difference_ci95};
}

/* The ratio's interval is an approximation, and a poor one if the first cost is rough. Where it
 * disagrees with that of the difference, the more doubtful one holds for both. */
static Comparison reconciled(Comparison comparison, double first_s)
{
    Figure *ratio = &comparison.ratio;
    if (fabs(ratio->mean - 1) <= ratio->ci95)
        comparison.distinguishable = false;
    else if (!comparison.distinguishable && !isnan(ratio->mean))
        ratio->ci95 = comparison.difference_s.ci95 / first_s;
    return comparison;
}

Comparison compare_paired(const Estimate *first, const Estimate *second, bool by_operations)
{
    Figure base = by_operations ? first->per_operation_s : first->cpu_s;
    Comparison result =
        begin_comparison(base, by_operations ? second->per_operation_s : second->cpu_s,
                         paired_interval(first, second, 1, by_operations));
    result.ratio.ci95 =
        paired_interval(first, second, result.ratio.mean, by_operations) / base.mean;
    return reconciled(result, base.mean);
}

Comparison compare_apart(Figure first, Figure second)
{
    Comparison result = begin_comparison(first, second, hypot(first.ci95, second.ci95));
    result.ratio.ci95 = hypot(second.ci95, result.ratio.mean * first.ci95) / first.mean;
    return reconciled(result, first.mean);
}

Verdict gate(const Comparison *comparison, double limit_pct)
{
    double beyond = comparison->ratio.mean - (1 + limit_pct / 100);
    return beyond > comparison->ratio.ci95     ? VERDICT_WORSE
           : -beyond >= comparison->ratio.ci95 ? VERDICT_PASS
                                               : VERDICT_UNDECIDED;
}

Figure slowdown_of(const Series *series)
{
    Moments logs[2] = {0};
    /* A first run meets cold caches, and is left out if it can be spared. */
    for (const Batch *batch = series->batches + (series->count > 3);
         batch < series->batches + series->count; batch++)
        moments_add(&logs[batch->unburnt], log(batch->elapsed_s / batch->runs));
    if (logs[0].count == 0 || logs[1].count == 0)
        return (Figure){NAN, INFINITY};
    double degrees = logs[0].count + logs[1].count - 2;
    double variance = (logs[0].squares + logs[1].squares) / degrees;
    double share = expm1(logs[0].mean - logs[1].mean);
    if (degrees < 1)
        return (Figure){share, INFINITY};
    double width = student_t95(degrees) * sqrt(variance * (1 / logs[0].count + 1 / logs[1].count));
    return (Figure){share, share - expm1(logs[0].mean - logs[1].mean - width)};
}

uint32_t find_outliers(const double *values, size_t count, bool *marks)
{
    /* Ten median deviations are nearly seven standard ones. Under a tenth off is of no interest. */
    enum { FEWEST = 5, DEVIATIONS = 10, ONE_IN = 10 };
    if (count < FEWEST)
        return 0;
    AUTO_FREE double *sorted =
        memcpy(must(calloc(count, sizeof *sorted)), values, count * sizeof *sorted);
    double middle = median(sorted, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = fabs(values[i] - middle);
    double limit = fmax(DEVIATIONS * median(sorted, count), fabs(middle) / ONE_IN);
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += marks[i] = fabs(values[i] - middle) > limit;
    return found;
}
