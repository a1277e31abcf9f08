/* Statistics. */
#include "reporter/model/stats.h"
#include "tests/unit/check.h"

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

int main(void)
{
    RUN(CASE(t_quantiles_match_the_tables), CASE(routine_work_counts_and_one_burst_does_not));
}
