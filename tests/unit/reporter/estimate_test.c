/* Statistics, and the cost of a command from simulated runs. */
#include "reporter/bench/estimate.h"
#include "tests/unit/check.h"

static double gaussian(double spread)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += (double)random_below(1000000) / 1e6;
    return sum * spread;
}

TEST(t_quantiles_match_the_tables)
{
    assert_near(student_t95(1), 12.706, 0.001);
    assert_near(student_t95(5), 2.571, 0.004);
    assert_near(student_t95(9), 2.262, 0.002);
    assert_near(student_t95(1000), 1.962, 0.001);
}

TEST(routine_work_counts_and_one_burst_does_not)
{
    double values[] = {0, 0, 3, 0, 80, 90, 70, 0, 3, 0, 0, 3, 0, 0, 3};
    assert_near(median_of_means(values, 15), 1, 1e-9);
    assert_near(median_of_means(values + 2, 1), 3, 1e-9);
    assert_near(spread_around(values, 3, 1), sqrt(2), 1e-9);
}

static Background noisy_background(void)
{
    Background background = {.window_s = 0.1};
    for (int i = 0; i < 10; i++)
        moments_add(&background.load, 0.3 + gaussian(0.05));
    return background;
}

static double add_run(Estimate *estimate, double cost_s)
{
    Background before = noisy_background();
    Background after = noisy_background();
    Execution run = {2, 2, cost_s + 2 * (0.3 + gaussian(0.05 / sqrt(20))), cost_s};
    return estimate_add(estimate, &run, &before, &after, 2);
}

TEST(the_interval_covers_the_truth_and_stays_useful)
{
    int covered = 0;
    for (int round = 0; round < PROPERTY_ROUNDS; round++) {
        Estimate estimate = {0};
        for (int run = 0; run < (round % 2 ? 1 : 10); run++)
            add_run(&estimate, 1);
        covered += fabs(estimate.cpu_s.mean - 1) <= estimate_ci95(&estimate);
        assert_true(estimate_ci95(&estimate) < 0.2);
    }
    assert_true(covered >= PROPERTY_ROUNDS * 94 / 100);
}

static int count_distinguished(double ratio)
{
    int found = 0;
    int covered = 0;
    for (int round = 0; round < 200; round++) {
        Estimate first = {0};
        Estimate second = {0};
        Moments differences = {0};
        for (int run = 0; run < 10; run++)
            moments_add(&differences, add_run(&second, ratio) - add_run(&first, 1));
        Comparison comparison = estimate_compare(&first, &second, &differences);
        assert_near(comparison.ratio, ratio, 0.07);
        covered += fabs(comparison.ratio - ratio) <= comparison.ratio_ci95;
        found += comparison.distinguishable;
    }
    assert_in_range(covered, 180, 199);
    return found;
}

TEST(a_difference_is_found_only_where_there_is_one)
{
    assert_true(count_distinguished(1) <= 20);
    assert_true(count_distinguished(1.1) >= 190);
}

int main(void)
{
    RUN(CASE(t_quantiles_match_the_tables), CASE(routine_work_counts_and_one_burst_does_not),
        CASE(the_interval_covers_the_truth_and_stays_useful),
        CASE(a_difference_is_found_only_where_there_is_one));
}
