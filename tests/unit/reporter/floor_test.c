/* What passes for the idle floor. */
#include "reporter/model/floor.h"
#include "tests/unit/check.h"

enum { WINDOWS = 10 };

/* The tick costs 0.5%. Every other window has some housekeeping. */
static double floor_pct(double steady_task_pct, double steady_irq_pct, double passing_pct)
{
    Window windows[WINDOWS];
    for (int i = 0; i < WINDOWS; i++) {
        double used_pct = 0.5 + steady_task_pct + steady_irq_pct + i % 2 * 2 * passing_pct;
        windows[i] = (Window){used_pct, 0.5 + steady_irq_pct, 0.5, 1000 - 10 * used_pct};
    }
    Baseline baseline = floor_estimate(windows, WINDOWS, 0.1);
    assert_near(baseline.score, 10 * baseline.free_pct, 1e-6);
    assert_near(baseline.irq_pct, 0.5, 1e-6);
    return 100 - baseline.free_pct;
}

TEST(a_steady_load_of_any_size_stays_out)
{
    for (int tenths = 0; tenths < 400; tenths += 1 + tenths) {
        assert_near(floor_pct(tenths / 10.0, 0, 0.1), 0.6, 1e-6);
        assert_near(floor_pct(0, tenths / 10.0, 0.1), 0.6, 1e-6);
    }
}

TEST(housekeeping_counts_for_no_more_than_the_tick)
{
    assert_near(floor_pct(0, 0, 0), 0.5, 1e-6);
    assert_near(floor_pct(0, 0, 3), 1, 1e-6);
}

TEST(busy_scales_with_the_machine)
{
    assert_true(window_busy(&(Window){.used_pct = 2.55, .tick_pct = 0.05}));
    assert_true(window_busy(&(Window){.used_pct = 3.5, .tick_pct = 1}));
    assert_false(window_busy(&(Window){.used_pct = 0.5, .tick_pct = 0.05}));
    assert_false(window_busy(&(Window){.used_pct = 6, .tick_pct = 3}));
}

TEST(a_forced_floor_holds_the_bursts)
{
    const Window windows[] = {{90, 0, 0, 100}, {0, 0, 0, 1000}, {0, 0, 0, 1000}};
    assert_near(floor_with_load(windows, 3, 0.1).free_pct, 70, 1e-6);
}

int main(void)
{
    RUN(CASE(a_steady_load_of_any_size_stays_out),
        CASE(housekeeping_counts_for_no_more_than_the_tick), CASE(busy_scales_with_the_machine),
        CASE(a_forced_floor_holds_the_bursts));
}
