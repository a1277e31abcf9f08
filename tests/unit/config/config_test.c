/* Settings and calibration files. */
#include "common/clock.h"
#include "common/file.h"
#include "config/arguments.h"
#include "config/settings.h"
#include "config/store.h"
#include "tests/unit/check.h"

#define FIXTURE "tests/fixtures/calibration-v1.cfg"

static Error error;

static bool load_settings(Options *options, const char *text)
{
    *options = options_default(PROGRAM_DTOP);
    options->config = scratch_file("s\xc3\xa9t tings.conf", text);
    return settings_load(options, &error);
}

TEST(settings_as_people_save_them)
{
    free(scratch_file("more.conf", "\xef\xbb\xbf output = \"json\"; # no newline"));
    const char *forms[] = {
        "Interval = 5.0;\ncpus = \"0,2-3\";\noutput = \"json\";\n",
        "\xef\xbb\xbfinterval = 5;\r\ncpus = \" 0, 2 - 3 \";\r\noutput = \"JSON\";",
        "interval = \"5000ms\"\rcpus = [0, 2, 3]\routput : \"Json\" // 0,5 5000000000",
        "interval\xc2\xa0= 5L; /* \" */ cpus = \"0 2 3\";\n@include \"more.conf\"\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        CLEANUP(options_free) Options options;
        CpuSet cpus;
        assert_true(load_settings(&options, forms[i]));
        assert_int_equal(options.interval_ns, 5 * NS_PER_S);
        assert_int_equal(options.output, OUTPUT_JSON);
        assert_true(cpus_parse(options.cpus, &(CpuSet){0}, &cpus, &error));
        assert_int_equal(cpus.words[0], 0xd);
    }
}

TEST(bad_settings_name_line_and_cause)
{
    free(scratch_file("good.conf", "\n\nmode = 1;\n"));
    free(scratch_file("bad.conf", "\n\n\n\nmode = 7;\n"));
    free(scratch_file("loop.conf", "@include \"loop.conf\"\n"));
    const char *cases[][2] = {
        {"\nintervall = 1;", ".conf:2: intervall: unknown key"},
        {"batch = 1;", ":1: batch: wrong type"},
        {"\r\n\r\ninterval = 0,5;", ":3: syntax error in 'interval = 0,5;'; decimals take a point"},
        {"interval = 0;", ":1: interval: '0' is out of range"},
        {"interval = 1e999;", ":1: interval:"},
        {"interval = 4294967297;", ":1: the integer 4294967297 is out of range"},
        {"mode = 0x100000001;", "out of range"},
        {"mode = 4294967297L;", ":1: mode:"},
        {"interval = 500ms;", ":1: put 500ms in double quotes"},
        {"name = \"x;\n", ":1: a string has no closing quote"},
        {"\noutput = json;", ":2: syntax error in 'output = json;'"},
        {"mode = 1;\nmode = 0;", ":2: duplicate"},
        {"@include \"good.conf\"\nx = 1;", "tings.conf:2: x: unknown key"},
        {"@include \"bad.conf\"", "bad.conf:5: mode"},
        {"\n@include \"/\"", "tings.conf:2: / is a directory"},
        {"@include \"loop.conf\"", "too many @include"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CLEANUP(options_free) Options options;
        assert_false(load_settings(&options, cases[i][0]));
        assert_mentions(&error, cases[i][1]);
    }
}

TEST(options_win_over_settings)
{
    AUTO_FREE char *path = scratch_file("both.conf", "interval = 9; mode = 1; cgroup = \"x\";");
    char *argv[] = {"dtop", "2", "3", "--no-cgroup", "--config", path, NULL};
    CLEANUP(options_free) Options options = options_default(PROGRAM_DTOP);
    assert_true(arguments_parse(&options, 6, argv, &error) && settings_load(&options, &error));
    assert_int_equal(options.interval_ns, 2 * NS_PER_S);
    assert_int_equal(options.count, 3);
    assert_int_equal(options.mode, MODE_PERFORMANCE);
    assert_null(options.cgroup);
}

static Calibration *load_calibration(const char *path)
{
    Calibration *calibration = must(calloc(1, sizeof *calibration));
    if (calibration_load(calibration, path, &error))
        return calibration;
    free(calibration);
    return NULL;
}

TEST(format_version_1_opens_whole)
{
    AUTO_FREE Calibration *calibration = must(load_calibration(FIXTURE));
    assert_string_equal(calibration->conditions.cpu_model, "AMD EPYC / 25 / 1");
    assert_string_equal(calibration->conditions.burn_loop, "1/cycles");
    assert_string_equal(calibration->conditions.kernel, "6.1.0");
    assert_string_equal(calibration->conditions.date, "2027-01-02T09:56:36Z");
    const Baseline last = {67442, 99.739, 0.2377, 0.028};
    assert_memory_equal(&calibration->cpus[8191], &last, sizeof last);
    assert_near(calibration->cpus[0].score, 67178.25, 0);
    assert_false(baseline_known(&calibration->cpus[1]));
}

TEST(bad_calibrations_name_line_and_cause)
{
    const char *cases[][3] = {
        {"version = 1", "version = 2; extra = 1", ":2: version: format 2 is newer"},
        {"cpu = 0", "cpu = 4294967296", ":9: the integer"},
        {"cpu = 0", "cpu = 8191", "listed twice"},
        {"67178.25", "67178,25", ":10: syntax error in 'score = 67178,25;'; decimals take"},
        {"99.531", "0", ":11: free_pct: expected a number"},
        {"99.531", "\"99\"", ":11: free_pct: expected a number"},
        {"irq_pct", "irq", ":12: irq: unknown key"},
        {"noise_pct = 0.1;", "", "'noise_pct' is missing"},
    };
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    assert_true(file_read(FIXTURE, 4096, &text, &size, &error));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *at = strstr(text, cases[i][0]);
        AUTO_FREE char *changed =
            text_format("%.*s%s%s", (int)(at - text), text, cases[i][1], at + strlen(cases[i][0]));
        AUTO_FREE char *path = scratch_file("changed.cfg", changed);
        assert_null(load_calibration(path));
        assert_mentions(&error, cases[i][2]);
    }
}

TEST(any_calibration_of_every_cpu_reads_back)
{
    static Calibration written = {{"a \"quoted\" \\ mod\xc3\xa8le", "1/cycles"}};
    for (int cpu = 0; cpu < CPU_LIMIT; cpu++)
        written.cpus[cpu] =
            (Baseline){1 + (double)random_below(1000000000) / 1e4,
                       1 + (double)random_below(990000) / 1e4, (double)random_below(10000) / 1e4};
    AUTO_FREE char *text = calibration_format(&written);
    AUTO_FREE char *path = scratch_file("every.cfg", text);
    AUTO_FREE Calibration *read = must(load_calibration(path));
    assert_true(conditions_match(&read->conditions, &written.conditions));
    for (int cpu = 0; cpu < CPU_LIMIT; cpu++) {
        assert_near(read->cpus[cpu].score, written.cpus[cpu].score, 1e-4);
        assert_near(read->cpus[cpu].free_pct, written.cpus[cpu].free_pct, 1e-6);
        assert_near(read->cpus[cpu].irq_pct, written.cpus[cpu].irq_pct, 1e-6);
    }
}

/* Stores one CPU's score, and returns the file's scores for CPUs 0 and 1 as two digits. */
static int store(const char *model, int cpu, double score, StoreMode mode)
{
    AUTO_FREE char *path = text_format("%s/new/dir/stored.cfg", getenv("TEST_TMPDIR"));
    AUTO_FREE Calibration *measured = must(calloc(1, sizeof *measured));
    snprintf(measured->conditions.cpu_model, sizeof measured->conditions.cpu_model, "%s", model);
    measured->cpus[cpu] = (Baseline){score, 99};
    calibration_store(measured, path, mode, &error);
    AUTO_FREE Calibration *stored = must(load_calibration(path));
    return (int)(10 * stored->cpus[0].score + stored->cpus[1].score);
}

TEST(storing_keeps_what_it_did_not_measure)
{
    assert_int_equal(store("a", 0, 1, STORE_ADD), 10);
    assert_int_equal(store("a", 1, 2, STORE_ADD), 12);
    assert_int_equal(store("a", 1, 3, STORE_ADD), 12);
    assert_int_equal(store("a", 1, 4, STORE_REPLACE), 14);
    assert_int_equal(store("b", 1, 5, STORE_ADD), 14);
    assert_int_equal(store("b", 1, 6, STORE_REPLACE), 6);
}

int main(void)
{
    RUN(CASE(settings_as_people_save_them), CASE(bad_settings_name_line_and_cause),
        CASE(options_win_over_settings), CASE(format_version_1_opens_whole),
        CASE(bad_calibrations_name_line_and_cause), CASE(any_calibration_of_every_cpu_reads_back),
        CASE(storing_keeps_what_it_did_not_measure));
}
