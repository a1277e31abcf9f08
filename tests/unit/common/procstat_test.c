/* The kernel's counters and its command line. */
#include "common/sys/procstat.h"
#include "tests/unit/check.h"

TEST(proc_stat_with_sparse_ids)
{
    const char *cursor =
        "cpu  9 9 9 9 9 0 9 9 0 0\ncpu0 1 2 3 4 5 0 7 8 0 0\ncpu2 0 0 0 0 0 0 0 0\n"
        "cpu8191 0 0 0 1 0 6 0 0 0 0\nintr 5 5\n";
    assert_false(procstat_accounts_irq(cursor));
    assert_true(procstat_accounts_irq("cpu  0 0 0 0 0 1 0 0\n"));
    CpuTimes first = procstat_parse(&cursor, 0);
    assert_int_equal(first.ns[KERNEL_BUSY], 4 * KERNEL_STEP_NS);
    assert_int_equal(first.ns[KERNEL_IRQ], 7 * KERNEL_STEP_NS);
    assert_int_equal(first.ns[KERNEL_NICE], 2 * KERNEL_STEP_NS);
    assert_int_equal(first.ns[KERNEL_IDLE], 9 * KERNEL_STEP_NS);
    assert_int_equal(first.ns[KERNEL_STEAL], 8 * KERNEL_STEP_NS);
    assert_false(procstat_parse(&cursor, 1).listed);
    assert_int_equal(procstat_parse(&cursor, 8191).ns[KERNEL_IRQ], 6 * KERNEL_STEP_NS);
}

TEST(run_times_with_sparse_ids)
{
    const char *cursor = "version 17\ntimestamp 42\ncpu0 1 0 2 3 4 5 600 70 8\n"
                         "domain0 MC 9 0 0\ncpu3 0 0 0 0 0 0 900 10 11\ndomain0 MC 9 0 0\n";
    CpuTimes times;
    schedstat_parse(&cursor, 0, &times);
    assert_int_equal(times.ns[KERNEL_RAN], 600);
    schedstat_parse(&cursor, 3, &times);
    assert_int_equal(times.ns[KERNEL_RAN], 900);
    assert_int_equal(times.turns, 11);
    cursor = "70 80 \n";
    assert_int_equal(cpuacct_parse_next(&cursor), 70);
    assert_int_equal(cpuacct_parse_next(&cursor), 80);
}

TEST(every_spelling_of_nohz_off)
{
    static const char *const off[] = {"nohz=off",       "ro nohz=0 quiet", "nohz=n",
                                      "nohz=No",        "nohz=OFF",        "nohz=false",
                                      "nohz=on nohz=0", "nohz=0 nohz=x",   "nohz=\"off\""};
    static const char *const on[] = {
        "",          "nohz=on",        "nohz=1", "nohz=off nohz=y", "nohz_full=0",
        "xnohz=off", "ro -- nohz=off", "nohz=",  "nohz=o"};
    for (size_t i = 0; i < COUNT_OF(off); i++) {
        assert_true(cmdline_disables_nohz(off[i]));
        assert_false(cmdline_disables_nohz(on[i]));
    }
}

int main(void)
{
    RUN(CASE(proc_stat_with_sparse_ids), CASE(run_times_with_sparse_ids),
        CASE(every_spelling_of_nohz_off));
}
