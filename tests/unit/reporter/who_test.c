/* Lists of names, and what goes into them. */
#include "common/sys/tasks.h"
#include "reporter/model/events.h"
#include "reporter/who/interrupts.h"
#include "tests/unit/check.h"

static void add(WhoList *list, int32_t pid, const char *name, double seconds)
{
    WhoRow row = who_row(WHO_TASK, pid, name);
    row.seconds = seconds;
    who_add(list, &row);
}

static double seconds_of(const WhoList *list, WhoKind kind, int32_t pid, const char *name)
{
    WhoRow wanted = who_row(kind, pid, name);
    const WhoRow *row = who_find(list, &wanted);
    return row ? row->seconds : NAN;
}

TEST(a_full_list_keeps_all_time_and_its_largest_row)
{
    CLEANUP(who_free) WhoList list = {0};
    double total_s = 0;
    for (int32_t pid = 2; pid < 20000; pid++) {
        double seconds = (double)random_below(1000) / 1e6;
        AUTO_FREE char *name = text_format("brief %d", pid);
        add(&list, pid, name, seconds);
        add(&list, 1, "steady", 1e-4);
        total_s += seconds + 1e-4;
        assert_true(list.count <= WHO_ROW_LIMIT);
    }
    assert_near(who_total_s(&list), total_s, 1e-6);
    who_balance(&list, total_s + 1, 1e-3);
    assert_string_equal(list.rows[0].name, "steady");
    assert_near(list.rows[0].seconds, 2, 0.001);
    assert_near(who_total_s(&list), total_s + 1, 0.0005);
    assert_int_equal(list.count, WHO_ROWS_WRITTEN + 2);
}

TEST(many_small_processes_show_by_their_name_and_counts_keep_their_rows)
{
    CLEANUP(who_free) WhoList list = {0};
    for (int32_t pid = 2; pid < 5002; pid++)
        add(&list, pid, "compiler", 1);
    WhoRow counted = who_row(WHO_IRQ, 0, "timer");
    who_add(&list, &counted);
    who_fold(&list, 10, 0);
    assert_string_equal(list.rows[0].name, "compiler");
    assert_true(list.rows[0].seconds > 4990 && who_find(&list, &counted));
}

TEST(the_longest_spike_survives_a_full_reading)
{
    CLEANUP(events_clear) Events events = {0};
    for (int i = 0; i < 3 * SPIKE_LIMIT; i++)
        events_add_spike(&events,
                         &(Spike){.start_ns = i, .length_us = i == SPIKE_LIMIT + 5 ? 900 : 10});
    double longest_us = 0;
    for (uint32_t i = 0; i < events.spike_count; i++)
        longest_us = fmax(longest_us, events.spikes[i].length_us);
    assert_true(longest_us == 900 &&
                events.spike_count + events.spikes_missed == UINT64_C(3) * SPIKE_LIMIT);
}

TEST(a_task_named_like_one_of_our_rows_stays_a_task)
{
    CLEANUP(who_free) WhoList list = {0};
    add(&list, 0, WHO_UNEXPLAINED, 1);
    who_balance(&list, 3, 1e-3);
    assert_near(seconds_of(&list, WHO_TASK, 0, WHO_UNEXPLAINED), 1, 1e-9);
    assert_near(seconds_of(&list, WHO_OTHER, 0, WHO_UNEXPLAINED), 2, 1e-9);
}

TEST(merging_names_keeps_a_pid_that_was_alone)
{
    CLEANUP(who_free) WhoList list = {0};
    add(&list, 5, "twin", 1);
    add(&list, 6, "twin", 1);
    add(&list, 7, "only", 1.5);
    who_merge_names(&list);
    assert_near(seconds_of(&list, WHO_TASK, 0, "twin"), 2, 0);
    assert_near(seconds_of(&list, WHO_TASK, 7, "only"), 1.5, 0);
}

TEST(entry_and_exit_is_what_the_burner_lost_beyond_the_handlers)
{
    Row rows[] = {{0, STATE_OK, .span_s = 1, .lost_s = 0.3, .irq_s = 0.05}, {1, STATE_NONE}};
    rows[0].value[COLUMN_TASK] = 25;
    rows[0].value[COLUMN_IRQ] = 4;
    CLEANUP(usages_clear) Usages usages = {0};
    usages_add(&usages, &(Usage){0, WHO_IRQ, .name = "timer", .ns = 3e7, .on_burner_ns = 2e7});
    usages_add(&usages, &(Usage){0, WHO_TASK, 9, 10, .name = "app", .ns = 24e7});
    usages_add(&usages, &(Usage){1, WHO_TASK, 9, 11, .name = "app", .ns = 50e7});
    CLEANUP(who_free) WhoList list = {0};
    assert_near(usages_name(&usages, WHO_BY_PROCESS, true, rows, 2, &list), 0.29, 1e-9);
    assert_near(seconds_of(&list, WHO_TASK, 9, "app"), 0.24, 1e-9);
    assert_near(seconds_of(&list, WHO_OTHER, 0, WHO_ENTRY), 0.03, 1e-9);
    assert_near(seconds_of(&list, WHO_OTHER, 0, WHO_FLOOR), -0.01, 1e-9);
    assert_near(who_total_s(&list), 0.29, 1e-9);
}

TEST(collected_time_stays_bounded_and_whole)
{
    CLEANUP(usages_clear) Usages usages = {0};
    for (int32_t pid = 1; pid <= 40000; pid++)
        usages_add(&usages, &(Usage){(uint32_t)pid % 4, WHO_TASK, pid, .ns = 1000});
    double total_ns = 0;
    for (uint32_t i = 0; i < usages.count; i++)
        total_ns += usages.all[i].ns;
    assert_true(usages.count <= 1 << 14);
    assert_near(total_ns, 4e7, 0);
}

TEST(interrupt_counts_follow_their_columns_through_a_wrap_and_a_new_row)
{
    const char *before = "      CPU0  CPU3\n  24:  5  4294967295  PCI-MSI 1-edge      eth0, eth1\n"
                         " LOC:  100  200   Local timer interrupts\n ERR:  0\n";
    const char *now = "      CPU0  CPU3\n  23:  9  9  PCI-MSI 0-edge      new\n"
                      "  24:  6  2  PCI-MSI 1-edge      eth0, eth1\n"
                      " LOC:  150  270   Local timer interrupts\n ERR:  0\n";
    CLEANUP(usages_clear) Usages usages = {0};
    interrupts_between(WHO_IRQ, before, now, &(CpuSet){{1 << 3}}, &usages);
    assert_int_equal(usages.count, 2);
    assert_string_equal(usages.all[0].name, "eth0, eth1");
    assert_near(usages.all[0].count, 3, 0);
    assert_string_equal(usages.all[1].name, "timer");
    assert_near(usages.all[1].count, 70, 0);
}

TEST(a_name_cannot_shift_the_fields_of_stat)
{
    TaskStat stat;
    assert_true(task_parse_stat("7 (a) R 1 (b) S 42 7 7 0 -1 0 0 0 0 0 1 1 20 30 20 0 3 0 500 0 0 "
                                "18446744073709551615 0 0 0 0 0 0 0 0 0 0 0 0 17 5 0 0",
                                &stat));
    assert_string_equal(stat.name, "a) R 1 (b");
    assert_true(stat.parent == 42 && stat.threads == 3 && stat.cpu == 5);
    assert_true(stat.children_ns == NS_PER_S / 2 && stat.started_ns == 5 * NS_PER_S);
    assert_false(task_parse_stat("7 (a) R 1", &stat));
}

TEST(a_full_spike_has_one_row_for_the_rest)
{
    Spike spike = {0};
    spike_add_cause(&spike, WHO_OTHER, 0, WHO_REST, 1);
    for (int32_t pid = 1; pid <= SPIKE_CAUSES; pid++)
        spike_add_cause(&spike, WHO_TASK, pid, "task", 10);
    assert_int_equal(spike.causes[0].us, 11);
    assert_string_equal(spike.causes[SPIKE_CAUSES - 1].name, "task");
}

int main(void)
{
    RUN(CASE(a_full_spike_has_one_row_for_the_rest),
        CASE(a_full_list_keeps_all_time_and_its_largest_row),
        CASE(many_small_processes_show_by_their_name_and_counts_keep_their_rows),
        CASE(the_longest_spike_survives_a_full_reading),
        CASE(a_task_named_like_one_of_our_rows_stays_a_task),
        CASE(merging_names_keeps_a_pid_that_was_alone),
        CASE(entry_and_exit_is_what_the_burner_lost_beyond_the_handlers),
        CASE(collected_time_stays_bounded_and_whole),
        CASE(interrupt_counts_follow_their_columns_through_a_wrap_and_a_new_row),
        CASE(a_name_cannot_shift_the_fields_of_stat));
}
