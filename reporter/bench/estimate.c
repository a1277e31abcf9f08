#include "reporter/bench/estimate.h"

#include "common/base.h"

#include <math.h>

/* The idle floor wanders by this share of each CPU in ways that a short baseline does not show. */
#define FLOOR_WANDER 0.0005

/* A burner's brief turns, and steal that nobody sees, can add this share to a busy CPU's time. */
#define SCALE_DOUBT 0.005

double estimate_add(Estimate *estimate, const Execution *run, const Background *before,
                    const Background *after, uint32_t cpu_count)
{
    double windows = before->load.count + after->load.count;
    double load = (before->load.mean + after->load.mean) / 2;
    double cost_s = run->busy_s - load * run->span_s;

    /* The background varies during the run, its mean is only estimated, and it may have shifted. */
    double degrees = MAX(windows - 2, 1);
    double variance = (before->load.squares + after->load.squares) / degrees;
    double during = variance * before->window_s * run->span_s;
    double of_mean =
        variance * run->span_s * run->span_s * (1 / before->load.count + 1 / after->load.count) / 4;
    double shift_s = (after->load.mean - before->load.mean) / 2 * run->span_s;
    moments_add(&estimate->noise_s, hypot(student_t95(degrees) * sqrt(during + of_mean), shift_s));
    moments_add(&estimate->bias_s,
                FLOOR_WANDER * sqrt(cpu_count) * run->span_s + SCALE_DOUBT * fabs(cost_s));
    moments_add(&estimate->cpu_s, cost_s);
    moments_add(&estimate->wall_s, run->wall_s);
    moments_add(&estimate->rusage_s, run->rusage_s);
    return cost_s;
}

double estimate_ci95(const Estimate *estimate)
{
    /* The spread between runs holds the background's noise too. */
    double spread_s =
        estimate->cpu_s.count > 1 ? moments_ci95(&estimate->cpu_s) : estimate->noise_s.mean;
    return spread_s + estimate->bias_s.mean;
}

Comparison estimate_compare(const Estimate *first, const Estimate *second,
                            const Moments *differences)
{
    double bias_s = fabs(first->bias_s.mean - second->bias_s.mean);
    Comparison result = {NAN, NAN, differences->mean, moments_ci95(differences) + bias_s};
    result.distinguishable = fabs(result.difference_s) > result.difference_ci95_s;
    double base_s = first->cpu_s.mean;
    if (base_s > estimate_ci95(first)) {
        result.ratio = 1 + result.difference_s / base_s;
        /* The delta method: the variance of second - ratio * first, from the three we have. */
        double ratio = result.ratio;
        double variance = ratio * moments_variance(differences) +
                          (1 - ratio) * (moments_variance(&second->cpu_s) -
                                         ratio * moments_variance(&first->cpu_s));
        double rounds = differences->count;
        result.ratio_ci95 = (student_t95(rounds - 1) * sqrt(MAX(variance, 0) / rounds) +
                             bias_s * MIN(fabs(ratio), 1)) /
                            base_s;
    }
    return result;
}
