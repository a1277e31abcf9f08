/* The hot loop, on both of its clocks. */
#include "burner/spin.h"
#include "tests/unit/check.h"

static void check_loop(Timebase timebase)
{
    Slot slot = {0};
    Spinner spinner;
    spin_prepare(&spinner, timebase);
    uint64_t first_divisor = spinner.divisor;
    uint64_t steps = 0;
    uint64_t gaps = 0;
    int64_t gaps_ns = 0;
    spinner.last_ticks = timebase_read(timebase.cycle_counter);
    int64_t start_ns = now_ns();
    while (now_ns() - start_ns < 200 * NS_PER_MS) {
        Spin spun = spin(&spinner, &slot);
        steps += spun.steps;
        gaps += spun.gap_ticks > 0;
        gaps_ns += timebase_to_ns(&timebase, spun.gap_ticks);
    }
    double elapsed_ns = (double)(now_ns() - start_ns);
    assert_near((double)counter_get(&slot.tally[TALLY_SOAKED_NS]) + (double)gaps_ns, elapsed_ns,
                elapsed_ns / 20);
    assert_true(steps > 10 * gaps);
    assert_int_equal(counter_get(&slot.tally[TALLY_SLICES]), steps);
    /* Every divisor was tried in turn, and none divided the prime. */
    assert_int_equal(spinner.divisor, 2 + (first_divisor - 2 + 21 * (steps + gaps)) % 7917);

    sleep_ns(5 * NS_PER_MS);
    assert_true(timebase_to_ns(&timebase, spin(&spinner, &slot).gap_ticks) > 4 * NS_PER_MS);
}

TEST(the_chosen_clock_accounts_for_all_time)
{
    check_loop(timebase_choose());
}

TEST(the_vdso_clock_accounts_for_all_time)
{
    check_loop((Timebase){false, 1 << TIMEBASE_SHIFT});
}

int main(void)
{
    RUN(CASE(the_chosen_clock_accounts_for_all_time), CASE(the_vdso_clock_accounts_for_all_time));
}
