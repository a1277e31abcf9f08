/* From deltas to figures, and from figures to text. */
#include "common/buffer.h"
#include "common/clock.h"
#include "reporter/model/reading.h"
#include "tests/unit/check.h"

static const Baseline none = {0};
static const Baseline at_rest = {.score = 1000, .free_pct = 99, .irq_pct = 1};

static int64_t ms(double count)
{
    return (int64_t)(count * 1e6);
}

static Delta second(double soaked_ms, double irq_ms)
{
    return (Delta){.elapsed_ns = NS_PER_S,
                   .tally = {[TALLY_SOAKED_NS] = ms(soaked_ms), [TALLY_IRQ_NS] = ms(irq_ms)}};
}

static double figure(const Delta *delta, const Baseline *baseline, ColumnId column)
{
    return row_compute(0, delta, baseline, false).value[column];
}

TEST(the_floor_scales_with_free_time_and_is_not_clamped)
{
    Delta half = second(495, 5);
    Delta quiet = second(995, 5);
    assert_near(figure(&half, &at_rest, COLUMN_UTIL), 50, 1e-6);
    assert_near(figure(&half, &at_rest, COLUMN_IRQ), 0, 1e-6);
    assert_near(figure(&half, &none, COLUMN_UTIL), 50.5, 1e-6);
    assert_near(figure(&quiet, &at_rest, COLUMN_UTIL), -0.505, 1e-3);
}

TEST(the_floor_follows_the_ticks_cost_but_not_work_that_rides_on_it)
{
    const double cases[][2] = {{4, 0}, {10, 0}, {25, 0}, {50, 4.04}}; /* ms of ticks; util */
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Delta delta = second(1000 - cases[i][0], cases[i][0]);
        delta.tally[TALLY_TICK_COST_NS] = ms(cases[i][0] * 0.9);
        delta.tally[TALLY_TICK_SPAN_NS] = ms(900);
        delta.tally[TALLY_TICKED_ALL_NS] = ms(1000);
        assert_near(figure(&delta, &at_rest, COLUMN_UTIL), cases[i][1], 0.01);
        assert_near(figure(&delta, &none, COLUMN_UTIL), cases[i][0] / 10, 0.01);
    }
}

TEST(a_starved_burner_is_a_full_cpu)
{
    Delta delta = second(0, 0);
    Row row = row_compute(0, &delta, &at_rest, false);
    assert_int_equal(row.state, STATE_OK);
    assert_near(row.value[COLUMN_UTIL], 100, 1e-9);
    assert_near(row.value[COLUMN_MAX_GAP], 1e6, 1e-9);
}

TEST(both_bases_and_perf)
{
    Delta delta = second(495, 5);
    delta.tally[TALLY_SLICES] = INT64_C(400) * SLICES_PER_POINT;
    assert_near(figure(&delta, &at_rest, COLUMN_PERF), 40, 1e-9);
    assert_near(row_compute(0, &delta, &at_rest, true).value[COLUMN_UTIL], 60, 1e-9);
    assert_int_equal(row_compute(0, &delta, &none, true).state, STATE_NONE);
}

TEST(idle_time_fills_in_for_a_throttled_burner)
{
    Delta delta = second(198, 2);
    delta.kernel_ns[KERNEL_IDLE] = ms(500);
    Row row = row_compute(0, &delta, &at_rest, false);
    assert_int_equal(row.state, STATE_COARSE);
    assert_near(row.value[COLUMN_UTIL], 30, 1e-6);
    assert_true(isnan(row.value[COLUMN_SCORE]) && isnan(row.value[COLUMN_PERF]));
    assert_int_equal(row_compute(0, &delta, &at_rest, true).state, STATE_NONE);
}

TEST(run_times_win_over_the_idle_count)
{
    Delta delta = second(0, 0);
    delta.kernel_ns[KERNEL_IDLE] = ms(1000);
    delta.regime.idle_source = IDLE_FROM_RUN_TIME;
    delta.kernel_ns[KERNEL_RAN] = ms(400);
    assert_near(figure(&delta, &none, COLUMN_UTIL), 40, 1e-6);
    delta.kernel_ns[KERNEL_IDLE] = 0;
    assert_near(figure(&delta, &none, COLUMN_UTIL), 40, 1e-6);
    delta.kernel_ns[KERNEL_RAN] = ms(996);
    assert_near(figure(&delta, &none, COLUMN_UTIL), 100, 1e-6);
}

TEST(a_held_burner_has_no_reading_over_a_short_interval)
{
    Delta delta = {.elapsed_ns = NS_PER_MS, .idled_lately = true};
    assert_int_equal(row_compute(0, &delta, &at_rest, false).state, STATE_NONE);
}

TEST(a_few_sleeps_cost_no_precision)
{
    Delta delta = second(499, 0);
    delta.tally[TALLY_SLEPT_NS] = ms(1);
    delta.kernel_ns[KERNEL_IDLE] = KERNEL_STEP_NS;
    assert_int_equal(row_compute(0, &delta, &none, false).state, STATE_OK);
    assert_near(figure(&delta, &none, COLUMN_UTIL), 50, 1e-6);
}

/* What the burner and the kernel saw of one second, in ms, and what the reading must be. */
TEST(steal_and_interrupts_on_each_kind_of_kernel)
{
    static const struct {
        const char *name;
        bool irq_accounted;
        double soaked, irq, irq_off_clock, quiet, quiet_reported, long_gaps, steal_clock;
        double want_util, want_irq, want_steal;
    } cases[] = {
        {"host interrupts hit tasks too", false, 450, 0, 0, 50, 0, 0, 0, 50, 0, 10},
        {"a stall adds to them", false, 891, 104, 100, 9, 0, 104, 100, 0, 0, 10.9},
        {"a stall that a switch ended", false, 886, 0, 0, 9, 0, 105, 110, 0, 0, 11.4},
        {"a stall, steal left on the clock", false, 886, 105, 0, 9, 0, 105, 100, 0, 0, 11.4},
        {"a stall inside a task", false, 450, 0, 0, 0, 0, 550, 100, 50, 0, 10},
        {"reported steal counts once", false, 560, 0, 0, 140, 140, 0, 200, 30, 0, 20},
        {"a long interrupt is no stall", false, 700, 300, 0, 0, 0, 300, 0, 30, 30, 0},
        {"nor is one step of the clock", false, 700, 300, 0, 0, 0, 0, 10, 30, 30, 0},
        {"interrupts accounted apart", true, 700, 300, 290, 0, 0, 0, 0, 30, 30, 0},
        {"and a stall among them", true, 630, 370, 360, 0, 0, 100, 100, 30, 30, 10},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        print_message("%s\n", cases[i].name);
        Delta delta = second(cases[i].soaked, cases[i].irq);
        delta.regime.irq_accounted = cases[i].irq_accounted;
        delta.tally[TALLY_IRQ_OFF_CLOCK_NS] = ms(cases[i].irq_off_clock);
        delta.tally[TALLY_QUIET_NS] = ms(cases[i].quiet);
        delta.tally[TALLY_QUIET_REPORTED_NS] = ms(cases[i].quiet_reported);
        delta.tally[TALLY_LONG_GAP_NS] = ms(cases[i].long_gaps);
        delta.kernel_ns[KERNEL_STEAL] = ms(cases[i].steal_clock);
        assert_near(figure(&delta, &none, COLUMN_UTIL), cases[i].want_util, 0.01);
        assert_near(figure(&delta, &none, COLUMN_IRQ), cases[i].want_irq, 0.01);
        assert_near(figure(&delta, &none, COLUMN_STEAL), cases[i].want_steal, 0.01);
    }
}

/* Two seconds each, seen on Linux 6.1 built with IRQ_TIME_ACCOUNTING and PARAVIRT_TIME_ACCOUNTING,
 * under QEMU. Interrupt time is off the burner's clock there, and must not pass for steal. */
TEST(observed_with_irq_accounting)
{
    static const struct {
        double elapsed, soaked, irq, irq_off_clock, quiet, quiet_reported, kernel_irq;
        double least_util, most_util;
    } seen[] = {
        {2070, 1994.8, 53.0, 18.2, 16.2, 11.4, 40, 2.5, 3.5}, /* idle: the emulator's tick */
        {2050, 1883.0, 126.0, 54.4, 19.4, 11.6, 110, 6.5, 8}, /* 10,000 datagrams a second */
    };
    for (size_t i = 0; i < COUNT_OF(seen); i++) {
        Delta delta = second(seen[i].soaked, seen[i].irq);
        delta.elapsed_ns = ms(seen[i].elapsed);
        delta.regime.irq_accounted = true;
        delta.tally[TALLY_IRQ_OFF_CLOCK_NS] = ms(seen[i].irq_off_clock);
        delta.tally[TALLY_QUIET_NS] = ms(seen[i].quiet);
        delta.tally[TALLY_QUIET_REPORTED_NS] = ms(seen[i].quiet_reported);
        delta.kernel_ns[KERNEL_IRQ] = ms(seen[i].kernel_irq);
        double util = figure(&delta, &none, COLUMN_UTIL);
        assert_true(util > seen[i].least_util && util < seen[i].most_util);
        assert_true(figure(&delta, &none, COLUMN_IRQ) > 0.8 * util);
        assert_true(figure(&delta, &none, COLUMN_STEAL) < 1.1);
    }
}

TEST(who_had_the_time_does_not_change_how_much)
{
    for (int round = 0; round < PROPERTY_ROUNDS; round++) {
        double soaked_ms = (double)random_below(1000);
        Delta delta = second(soaked_ms, (double)random_below(1200));
        assert_near(figure(&delta, &none, COLUMN_UTIL), 100 - soaked_ms / 10, 1e-6);
        assert_true(figure(&delta, &none, COLUMN_TASK) > -1e-6);
    }
}

TEST(tick_leaves_out_the_burner_but_not_niced_work)
{
    Delta delta = second(500, 0);
    delta.kernel_ns[KERNEL_NICE] = ms(1000);
    delta.tally[TALLY_TICKED_USER_NS] = ms(992);
    assert_near(figure(&delta, &none, COLUMN_TICK), 0, 1e-9);
    delta.tally[TALLY_TICKED_USER_NS] = ms(700);
    assert_near(figure(&delta, &none, COLUMN_TICK), 30, 1e-9);
}

TEST(tick_leaves_out_the_burners_system_time_but_not_interrupts)
{
    Delta delta = second(600, 100);
    delta.kernel_ns[KERNEL_BUSY] = ms(900);
    delta.kernel_ns[KERNEL_IRQ] = ms(100);
    delta.tally[TALLY_TICKED_ALL_NS] = ms(700);
    assert_near(figure(&delta, &none, COLUMN_TICK), 40, 1e-9);
}

TEST(any_mix_of_load_floor_and_steal_is_recovered)
{
    for (int round = 0; round < PROPERTY_ROUNDS; round++) {
        double task = (double)random_below(900) / 1000;
        double floor = (double)random_below(30) / 1000;
        double steal = (double)random_below(200) / 1000;
        double between_interrupts_ms = 1000 * (1 - task) * (1 - floor);
        Delta delta = second(between_interrupts_ms * (1 - steal), 1000 * (1 - task) * floor);
        delta.tally[TALLY_QUIET_NS] = ms(between_interrupts_ms * steal);
        Baseline baseline = {1, 100 * (1 - floor), 100 * floor};
        assert_near(figure(&delta, &baseline, COLUMN_UTIL), 100 * task, 1e-3);
        assert_near(figure(&delta, &baseline, COLUMN_TASK), 100 * task, 1e-3);
    }
}

TEST(the_total_leaves_out_cpus_without_a_reading)
{
    Delta deltas[] = {second(1000, 0), second(500, 0), {.fault = "gone"}};
    Row rows[3];
    for (int i = 0; i < 3; i++) {
        deltas[i].tally[TALLY_SLICES] = INT64_C(10) * SLICES_PER_POINT;
        rows[i] = row_compute(i, &deltas[i], &none, false);
    }
    assert_near(row_total(rows, 3).value[COLUMN_UTIL], 25, 1e-9);
    assert_near(row_total(rows, 3).value[COLUMN_SCORE], 20, 1e-9);
    assert_int_equal(row_total(rows + 2, 1).state, STATE_NONE);
}

static void assert_printed(double value, int width, int decimals, const char *expected)
{
    CLEANUP(buffer_free) Buffer buffer = {0};
    buffer_number(&buffer, value, width, decimals, "null");
    buffer_bytes(&buffer, "", 1);
    assert_string_equal(buffer.data, expected);
}

TEST(numbers_print_as_printf_prints_them)
{
    for (int round = 0; round < PROPERTY_ROUNDS; round++) {
        double value = (double)(1000 + random_below(1000000000)) / 997 * (round % 2 ? 1 : -1);
        int width = (int)random_below(20);
        int decimals = (int)random_below(7);
        AUTO_FREE char *expected = text_format("%*.*f", width, decimals, value);
        assert_printed(value, width, decimals, expected);
    }
    assert_printed(-0.001, 0, 2, "0.00");
    assert_printed(NAN, 5, 2, " null");
    assert_printed(INFINITY, 0, 2, "null");
}

int main(void)
{
    RUN(CASE(the_floor_scales_with_free_time_and_is_not_clamped),
        CASE(the_floor_follows_the_ticks_cost_but_not_work_that_rides_on_it),
        CASE(a_starved_burner_is_a_full_cpu), CASE(both_bases_and_perf),
        CASE(idle_time_fills_in_for_a_throttled_burner), CASE(run_times_win_over_the_idle_count),
        CASE(a_held_burner_has_no_reading_over_a_short_interval),
        CASE(a_few_sleeps_cost_no_precision), CASE(steal_and_interrupts_on_each_kind_of_kernel),
        CASE(observed_with_irq_accounting), CASE(who_had_the_time_does_not_change_how_much),
        CASE(tick_leaves_out_the_burner_but_not_niced_work),
        CASE(tick_leaves_out_the_burners_system_time_but_not_interrupts),
        CASE(any_mix_of_load_floor_and_steal_is_recovered),
        CASE(the_total_leaves_out_cpus_without_a_reading),
        CASE(numbers_print_as_printf_prints_them));
}
