/* The hot loop, its clock and its detectors. */
#include "burner/loop/cycles.h"
#include "burner/loop/detectors.h"
#include "burner/loop/spin.h"
#include "common/clock.h"
#include "tests/unit/check.h"

#include <signal.h>

TEST(the_loop_accounts_for_all_time)
{
    Slot slot = {0};
    Spinner spinner = {cycles_measure_rate()};
    spin_prepare(&spinner);
    uint64_t first_divisor = spinner.divisor;
    uint64_t gaps = 0;
    int64_t gaps_ns = 0;
    spinner.last_cycles = cycles_read();
    int64_t start_ns = now_ns();
    while (now_ns() - start_ns < 200 * NS_PER_MS) {
        Spin spun = spin(&spinner, &slot);
        gaps += spun.gap_cycles > 0;
        gaps_ns += rate_to_ns(&spinner.rate, spun.gap_cycles);
    }
    double elapsed_ns = (double)(now_ns() - start_ns);
    assert_near((double)counter_get(&slot.tally[TALLY_SOAKED_NS]) + (double)gaps_ns, elapsed_ns,
                elapsed_ns / 20);
    uint64_t steps = counter_get(&slot.tally[TALLY_SLICES]);
    assert_true(steps > 10 * gaps);
    /* Every divisor was tried in turn, and none divided the prime. */
    assert_int_equal(spinner.divisor, 2 + (first_divisor - 2 + 21 * steps) % 7917);

    sleep_ns(5 * NS_PER_MS);
    assert_true(rate_to_ns(&spinner.rate, spin(&spinner, &slot).gap_cycles) > 4 * NS_PER_MS);
}

static void ignore(int number)
{
    (void)number;
}

/* The kernel treats a signal that interrupts user code as it does a switch. */
TEST(the_switch_detector_trips)
{
    Detectors detectors = detectors_open();
    if (!detectors.armed)
        skip();
    int untripped = 0;
    for (int i = 0; i < 100; i++) {
        detectors_arm(&detectors);
        untripped += !detected_switch(&detectors);
    }
    assert_true(untripped > 50);
    signal(SIGALRM, ignore);
    ualarm(1000, 0);
    detectors_arm(&detectors);
    for (int64_t end_ns = now_ns() + 20 * NS_PER_MS; now_ns() < end_ns;)
        continue;
    assert_true(detected_switch(&detectors));
}

TEST(one_spoilt_span_does_not_move_the_rate_and_two_true_ones_do)
{
    const Instant zero = {1000, 1000};
    const Instant spoilt[] = {{5, NS_PER_S}, {UINT64_C(1) << 50, NS_PER_S}, {1000, NS_PER_S}};
    for (size_t i = 0; i < COUNT_OF(spoilt); i++) {
        Rate rate = rate_between(zero, (Instant){3000, 2000});
        rate_follow(&rate, zero, spoilt[i]);
        assert_int_equal(rate_to_ns(&rate, 4000), 2000);
        rate_follow(&rate, zero, (Instant){5000, 2000});
        rate_follow(&rate, zero, (Instant){5000, 2000});
        assert_int_equal(rate_to_ns(&rate, 4000), 1000);
    }
}

int main(void)
{
    RUN(CASE(the_loop_accounts_for_all_time), CASE(the_switch_detector_trips),
        CASE(one_spoilt_span_does_not_move_the_rate_and_two_true_ones_do));
}
