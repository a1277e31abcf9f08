/* Durations, counts and CPU lists. */
#include "common/clock.h"
#include "common/number.h"
#include "common/sys/cpus.h"
#include "tests/unit/check.h"

#include <inttypes.h>

static Error error;

static int64_t duration(const char *text)
{
    int64_t ns = 0;
    return parse_duration(text, &ns, &error) ? ns : -1;
}

TEST(durations_take_units)
{
    assert_int_equal(duration("5"), 5 * NS_PER_S);
    assert_int_equal(duration(".5"), NS_PER_S / 2);
    assert_int_equal(duration("0.001"), NS_PER_MS);
    assert_int_equal(duration(" 10 MS "), 10 * NS_PER_MS);
    assert_int_equal(duration("1500us"), 1500 * NS_PER_US);
    assert_int_equal(duration("2m"), 120 * NS_PER_S);
    assert_int_equal(duration("1e1"), 10 * NS_PER_S);
}

TEST(bad_durations_are_refused)
{
    const char *bad[] = {"",   "0",     "-1",    "nan", "inf",  "0x10", "1x",
                         "ms", "1e999", "999us", "0,5", "366d", "1s 2"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(duration(bad[i]), -1);
}

TEST(any_printed_duration_reads_back)
{
    for (int round = 0; round < PROPERTY_ROUNDS; round++) {
        int64_t us = 1000 + random_below(100000000000);
        AUTO_FREE char *in_us = text_format("%" PRId64 "us", us);
        AUTO_FREE char *in_s = text_format("%.6f", (double)us / 1e6);
        assert_int_equal(duration(in_us), us * NS_PER_US);
        assert_int_equal(duration(in_s), us * NS_PER_US);
    }
}

TEST(counts_keep_their_bounds)
{
    uint64_t count = 0;
    assert_true(parse_count("10", 1, 10, &count, &error));
    assert_int_equal(count, 10);
    const char *bad[] = {"", "0", "11", "-1", "+1", "1.0", "1x", "18446744073709551617"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse_count(bad[i], 1, 10, &count, &error));
}

static void assert_list(const char *list, const char *expected)
{
    CpuSet pool;
    CpuSet set;
    assert_true(cpus_parse("0-3,12,14,8191", &(CpuSet){0}, &pool, &error));
    assert_true(cpus_parse(list, &pool, &set, &error));
    AUTO_FREE char *text = cpus_format(&set);
    assert_string_equal(text, expected);
}

TEST(cpu_lists_as_people_type_them)
{
    assert_list("0,2,4-7", "0,2,4-7");
    assert_list(" 4 - 7 , 2 0,\n", "0,2,4-7");
    assert_list("1,1,2", "1-2");
    assert_list("12-", "12,14,8191");
    assert_list("ALL", "0-3,12,14,8191");
}

TEST(bad_cpu_lists_are_refused)
{
    const char *bad[] = {"",     ",", "-1", "3-1", "8192", "0-99999999999999999999",
                         "1,,2", "x", "1.5"};
    CpuSet set;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(cpus_parse(bad[i], &(CpuSet){0}, &set, &error));
}

TEST(any_set_survives_formatting)
{
    for (int round = 0; round < 200; round++) {
        CpuSet set = {0};
        CpuSet again;
        int64_t limit = 1 + random_below(CPU_LIMIT);
        for (int64_t i = random_below(300); i >= 0; i--)
            cpus_add(&set, (uint32_t)random_below(limit));
        AUTO_FREE char *text = cpus_format(&set);
        assert_true(cpus_parse(text, &(CpuSet){0}, &again, &error));
        assert_memory_equal(&set, &again, sizeof set);
    }
}

TEST(control_characters_are_defused)
{
    char text[] = "a\n\033[2J\xc2\x9b\xc3\xa9";
    text_make_printable(text);
    assert_string_equal(text, "a??[2J??\xc3\xa9");
}

int main(void)
{
    RUN(CASE(durations_take_units), CASE(bad_durations_are_refused),
        CASE(any_printed_duration_reads_back), CASE(counts_keep_their_bounds),
        CASE(cpu_lists_as_people_type_them), CASE(bad_cpu_lists_are_refused),
        CASE(any_set_survives_formatting), CASE(control_characters_are_defused));
}
