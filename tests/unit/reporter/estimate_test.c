/* The cost of commands, on a simulated machine. */
#include "reporter/bench/compare.h"
#include "reporter/bench/schedule.h"
#include "tests/unit/check.h"

enum { SERVER = NAME_DTOP + 1, NEIGHBOUR, BATCHES = 10, TRIALS = 1500 };

static double gaussian(double spread)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += (double)random_below(1000000) / 1e6;
    return sum * spread;
}

static Roster roster_of_two(void)
{
    Roster roster = roster_open();
    roster.rows[roster.count++] = who_row(WHO_TASK, 5, "server");
    roster.rows[roster.count++] = who_row(WHO_TASK, 6, "neighbour");
    return roster;
}

/* The neighbour uses half a CPU, unless it gives way. What has no name is noisy. */
static Stretch machine(double span_s, double server_s, double neighbour_share)
{
    Stretch stretch = {span_s};
    stretch.used_s[NAME_REST] = 0.1 * span_s + gaussian(0.01 * sqrt(span_s));
    stretch.used_s[NEIGHBOUR] = neighbour_share * span_s + gaussian(0.01 * sqrt(span_s));
    stretch.used_s[SERVER] = server_s;
    return stretch;
}

static Background background(void)
{
    Background made = {0};
    for (int i = 0; i < 4; i++) {
        Stretch piece = machine(0.02, 0, 0.5);
        background_add(&made, &piece);
    }
    return made;
}

/* Each run takes 0.2 s, of which the server does 0.05 s. */
static Estimate simulate(Series *series, uint32_t count, double own_s, double neighbour_share)
{
    Background before = background();
    for (series->count = 0; series->count < count; series->count++) {
        Background after = background();
        Stretch during = machine(0.2, 0.05, neighbour_share);
        Batch *batch = &series->batches[series->count];
        *batch = (Batch){series->count, 1, .operations = NAN};
        batch->own_s = batch->least_s = own_s + (count > 1) * gaussian(0.003);
        batch_subtract(batch, &during, &before, &after, series->doubt_s);
        before = after;
    }
    Roster roster = roster_of_two();
    return estimate_of(series, &roster, 2, "own");
}

static Batch room[2][BATCHES];

TEST(the_interval_covers_the_truth_and_stays_useful)
{
    for (int kind = 0; kind < 4; kind++) {
        int covered = 0;
        double width_s = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            Series series = {room[0]};
            CLEANUP(estimate_free)
            Estimate estimate =
                simulate(&series, kind % 2 ? 1 : BATCHES, 0.1, kind < 2 ? 0.5 : 0.1);
            covered += fabs(estimate.cpu_s.mean - 0.15) <= estimate.cpu_s.ci95;
            width_s += estimate.cpu_s.ci95 / TRIALS;
            assert_near(who_total_s(&estimate.who), estimate.cpu_s.mean, 1e-6);
        }
        assert_true(covered > 0.9 * TRIALS);
        assert_true(width_s < (kind % 2 ? 0.03 : 0.012));
    }
}

TEST(like_commands_are_seldom_told_apart_and_unlike_ones_are)
{
    int told[2] = {0};
    for (int trial = 0; trial < 2 * TRIALS; trial++) {
        Series series[2] = {{room[0]}, {room[1]}};
        CLEANUP(estimate_free) Estimate first = simulate(&series[0], BATCHES, 0.1, 0.5);
        CLEANUP(estimate_free)
        Estimate second = simulate(&series[1], BATCHES, trial % 2 ? 0.13 : 0.1, 0.5);
        told[trial % 2] += compare_paired(&first, &second, false).distinguishable;
    }
    assert_in_range(told[0], 0, TRIALS / 20);
    assert_in_range(told[1], TRIALS - TRIALS / 20, TRIALS);
}

TEST(the_cost_is_never_below_the_commands_own_time)
{
    Batch batch = {0, 1, .own_s = 1, .least_s = 1, .excess_s[NAME_REST] = -0.4F};
    Roster roster = roster_open();
    CLEANUP(estimate_free) Estimate estimate = estimate_of(&(Series){&batch, 1}, &roster, 2, "own");
    assert_near(estimate.cpu_s.mean, 1, 1e-6);
}

TEST(a_daemons_habit_is_not_the_commands_cost_but_more_than_that_is)
{
    Roster roster = roster_of_two();
    roster.habit[SERVER] = 0.004;
    for (int more = 0; more < 2; more++) {
        Batch batch = {0, 1, .span_s = 1, .own_s = 1, .excess_s[SERVER] = more ? 0.05F : 0.005F};
        CLEANUP(estimate_free)
        Estimate estimate = estimate_of(&(Series){&batch, 1}, &roster, 2, "own");
        assert_near(estimate.cpu_s.mean, more ? 1.05 : 1, 1e-6);
    }
}

TEST(neighbours_that_move_together_widen_the_interval)
{
    const double drifting[] = {-1, -1, -1, -1, 1, 1, 1, 1};
    const double alternating[] = {-1, 1, -1, 1, -1, 1, -1, 1};
    assert_true(interval_of_residuals(drifting, 8) > 1.4 * interval_of_residuals(alternating, 8));
}

TEST(leftover_work_is_what_was_at_work_and_is_not_usual)
{
    Roster roster = roster_of_two();
    roster_learn(&roster, &(Stretch){1, .used_s[NEIGHBOUR] = 0.3});
    roster_learn(&roster, &(Stretch){0.008, .used_s[SERVER] = 0.002}); /* one burst is no habit */
    const Stretch batch = {1, .used_s = {[SERVER] = 0.01, [NEIGHBOUR] = 0.3}};
    const Stretch busy = {0.01, .used_s = {[SERVER] = 0.009, [NEIGHBOUR] = 0.01}};
    assert_int_equal(roster_find_leftover(&roster, &busy, &batch), SERVER);
    assert_int_equal(roster_find_leftover(&roster, &busy, &(Stretch){1}), -1);
    assert_int_equal(
        roster_find_leftover(&roster, &(Stretch){0.01, .used_s[NEIGHBOUR] = 0.01}, &batch), -1);
}

TEST(a_gate_decides_only_by_the_whole_interval)
{
    assert_int_equal(gate(&(Comparison){{1.05, 0.01}}, 3), VERDICT_WORSE);
    assert_int_equal(gate(&(Comparison){{1.05, 0.03}}, 3), VERDICT_UNDECIDED);
    assert_int_equal(gate(&(Comparison){{1.02, 0.02}}, 3), VERDICT_UNDECIDED);
    assert_int_equal(gate(&(Comparison){{1.00, 0.02}}, 3), VERDICT_PASS);
    assert_int_equal(gate(&(Comparison){{NAN, NAN}}, 3), VERDICT_UNDECIDED);
}

TEST(a_lucky_first_look_does_not_end_the_runs)
{
    Stopping stopping = {0};
    assert_false(schedule_checkpoint(&stopping, 9));
    assert_false(schedule_precise(&stopping, 10, 0.2));
    assert_false(schedule_checkpoint(&stopping, 14));
    assert_false(schedule_precise(&stopping, 15, 2));
    assert_true(stopping.checkpoint >= 60 && schedule_precise(&stopping, stopping.checkpoint, 0.9));
}

TEST(the_ratios_interval_never_contradicts_the_verdict)
{
    const Figure cases[][2] = {{{88, 77}, {34, 5}}, {{10, 8}, {30, 2}}, {{10, 1}, {20, 1}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Comparison found = compare_apart(cases[i][0], cases[i][1]);
        assert_int_equal(found.distinguishable, fabs(found.ratio.mean - 1) > found.ratio.ci95);
        assert_int_equal(found.distinguishable, i == 2);
    }
}

int main(void)
{
    RUN(CASE(the_ratios_interval_never_contradicts_the_verdict),
        CASE(the_interval_covers_the_truth_and_stays_useful),
        CASE(like_commands_are_seldom_told_apart_and_unlike_ones_are),
        CASE(the_cost_is_never_below_the_commands_own_time),
        CASE(a_daemons_habit_is_not_the_commands_cost_but_more_than_that_is),
        CASE(neighbours_that_move_together_widen_the_interval),
        CASE(leftover_work_is_what_was_at_work_and_is_not_usual),
        CASE(a_gate_decides_only_by_the_whole_interval),
        CASE(a_lucky_first_look_does_not_end_the_runs));
}
