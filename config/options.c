#include "config/options.h"

#include "common/clock.h"
#include "common/number.h"
#include "common/segment/segment.h"

#include <stddef.h>
#include <string.h>

enum {
    LAUNCH = PROGRAM_LAUNCH,
    READ = PROGRAM_REPORT | PROGRAM_DTOP,
    START = PROGRAM_LAUNCH | PROGRAM_DTOP,
    ALL = LAUNCH | READ,
    SAVED = IN_SETTINGS,
    WATCH = READ | FOR_READINGS,
    BENCH = READ | FOR_COMMANDS,
};

#define FIELD(field_kind, field) .kind = KIND_##field_kind, .offset = offsetof(Options, field)

const Option option_table[] = {
    {"interval", 'i', WATCH | SAVED, FIELD(DURATION, interval_ns), "T",
     "time between readings: 5, 0.5, 10ms (default 1)", .heading = "Watch utilization"},
    {"count", 'n', WATCH, FIELD(COUNT, count), "N", "stop after N readings", .least = 1,
     .most = INT64_MAX},
    {"step", 's', WATCH, FIELD(FLAG, step), NULL, "take one reading, then exit"},
    {"batch", 'b', READ | SAVED, FIELD(FLAG, batch), NULL, "print lines, never the live view"},
    {"by", 0, WATCH, FIELD(CHOICE, by), "LEVEL", "one row for each cpu, core, socket or node",
     "cpu|core|socket|node"},
    {"mode", 'm', WATCH | SAVED, FIELD(CHOICE, mode), "0|1",
     "0 utilization (default), 1 system performance", "0|1"},
    {"basis", 0, WATCH | SAVED, FIELD(CHOICE, basis), "BASIS",
     "measure lost time (default) or lost score", "time|score"},

    {"who", 0, READ, FIELD(FLAG, who), NULL, "list the tasks and interrupts that had the time",
     .heading = "Find who took it"},
    {"who-by", 0, WATCH, FIELD(CHOICE, who_by), "KIND", "the same, by process, thread or cgroup",
     "process|thread|cgroup"},
    {"spikes", 0, WATCH, FIELD(GAP, spikes_ns), "T",
     "log each interruption of T or more, as in 100us"},
    {"max-gap", 0, WATCH, FIELD(GAP, max_gap_ns), "T",
     "exit 3 if any interruption was longer than T"},
    {"gaps", 0, WATCH, FIELD(FLAG, gaps), NULL, "end with percentiles of interruption length"},
    {"marks", 0, READ, FIELD(PATH, marks), "FIFO", "each line written there begins a named phase"},

    {"runs", 'r', BENCH, FIELD(COUNT, runs), "N", "run each command N times", .least = 1,
     .most = 100000, .heading = "Cost a command"},
    {"warmup", 'w', BENCH, FIELD(COUNT, warmup), "N", "first run it N times unmeasured", .least = 0,
     .most = 100000},
    {"precision", 0, BENCH, FIELD(PERCENT, precision_pct), "P%",
     "run until the interval is that narrow"},
    {"max-time", 0, BENCH, FIELD(DURATION, max_time_ns), "T", "run until this time is up"},
    {"sh", 0, BENCH, FIELD(LIST, shell_lines), "LINE", "a shell command; repeat it to compare"},
    {"per", 0, BENCH, FIELD(COUNT, per), "N", "a run does N operations: show the cost of one",
     .least = 1, .most = INT64_MAX},
    {"per-match", 0, BENCH, FIELD(TEXT, per_match), "REGEX",
     "take that number from each run's output"},
    {"input", 0, BENCH, FIELD(PATH, input), "FILE", "the standard input of each run"},
    {"setup", 0, BENCH, FIELD(TEXT, setup), "LINE", "unmeasured, before all runs"},
    {"prepare", 0, BENCH, FIELD(TEXT, prepare), "LINE", "unmeasured, before each run"},
    {"conclude", 0, BENCH, FIELD(TEXT, conclude), "LINE", "unmeasured, after each run"},
    {"cleanup", 0, BENCH, FIELD(TEXT, cleanup), "LINE", "unmeasured, after all runs"},
    {"ignore-failure", 0, BENCH, FIELD(FLAG, ignore_failure), NULL, "go on after a run that fails"},
    {"run-timeout", 0, BENCH, FIELD(DURATION, run_timeout_ns), "T", "end a run that takes longer"},
    {"settle", 0, BENCH, FIELD(OFFSET, settle_ns), "T",
     "wait this long for leftover work (default 10s)"},

    {"compare", 0, BENCH, FIELD(FLAG, compare), NULL, "against the first: -- A... -- B... -- C...",
     .heading = "Compare commands"},
    {"separator", 0, BENCH, FIELD(TEXT, separator), "WORD",
     "with --compare: WORD stands between them"},
    {"label", 0, BENCH, FIELD(LIST, labels), "TEXT", "names the commands, in order"},
    {"sweep", 'L', BENCH, FIELD(LIST, sweeps), "NAME=LIST",
     "a command for each value of {NAME}: 1,5,9 or 1..9"},
    {"baseline", 0, BENCH, FIELD(PATH, baseline), "FILE", "against an earlier result of -o json"},
    {"max-increase", 0, BENCH, FIELD(PERCENT, max_increase_pct), "P%",
     "exit 3 if the cost rose more, 4 if unsure"},

    {"output", 'o', READ | SAVED, FIELD(CHOICE, output), "FORMAT",
     "text json csv html markdown prometheus trace classic",
     "text|json|csv|prometheus|trace|classic|html|markdown", .heading = "Keep and send"},
    {"out", 0, READ, FIELD(PATH, out), "FILE", "write the report to FILE"},
    {"record", 0, WATCH, FIELD(PATH, record), "FILE", "also write the run to FILE, for --replay"},
    {"replay", 0, WATCH, FIELD(PATH, replay), "FILE",
     "read a recording in place of burners; - is stdin"},
    {"from", 0, WATCH, FIELD(OFFSET, from_ns), "T", "with --replay: begin T into the run"},
    {"to", 0, WATCH, FIELD(DURATION, to_ns), "T", "with --replay: end T into the run"},

    {"daemon", 'd', LAUNCH, FIELD(FLAG, daemon), NULL, "return once the burners run",
     .heading = "Run a set"},
    {"timeout", 't', LAUNCH, FIELD(DURATION, timeout_ns), "T", "stop after this long: 30, 10m, 2h"},
    {"on-demand", 0, LAUNCH | SAVED, FIELD(FLAG, on_demand), NULL,
     "sleep while no reader is attached"},
    {"transient", 0, LAUNCH, FIELD(FLAG, transient), NULL, "stop when the last reader leaves"},
    {"status", 0, LAUNCH, FIELD(FLAG, status), NULL, "describe the running set"},
    {"output", 'o', LAUNCH, FIELD(CHOICE, output), "FORMAT", "with --status: text or json",
     "text|json"},
    {"stop", 0, LAUNCH, FIELD(FLAG, stop), NULL, "stop the running set"},

    {"cpus", 'P', ALL | SAVED, FIELD(CPUS, cpus), "LIST", "only these CPUs: 0,2,4-7 or 12- or all",
     .heading = "Burners"},
    {"no-burn", 0, READ | SAVED, FIELD(FLAG, no_burn), NULL,
     "start no burners; read the kernel's counters"},
    {"name", 'N', ALL | SAVED, FIELD(NAME, name), "NAME",
     "which set of burners (default: default)"},
    {"cgroup", 0, START | SAVED, FIELD(TEXT, cgroup), "PATH", "put the burners in this cgroup"},
    {"no-cgroup", 0, START | SAVED, FIELD(FLAG, no_cgroup), NULL,
     "leave the burners in the caller's cgroup"},
    {"calibrate", 'c', WATCH, FIELD(FLAG, calibrate), NULL,
     "calibrate for one interval, store, and exit"},
    {"force", 0, WATCH, FIELD(FLAG, force), NULL, "with -c: take the present load as the baseline"},
    {"calibration", 0, READ | SAVED, FIELD(PATH, calibration), "FILE",
     "where the calibration is stored"},
    {"selftest", 0, WATCH, FIELD(FLAG, selftest), NULL, "check dtop against known loads"},

    {"config", 0, ALL, FIELD(PATH, config), "FILE", "read settings from FILE", .heading = "Other"},
    {"help", 'h', ALL, FIELD(FLAG, help), NULL, "show this help"},
    {"version", 'V', ALL, FIELD(FLAG, version), NULL, "show the version"},
};
const size_t option_count = COUNT_OF(option_table);
_Static_assert(COUNT_OF(option_table) <= 64, "Options.given has one bit for each row");

const Option *option_find(const char *name, unsigned programs)
{
    for (const Option *option = option_table; option < option_table + option_count; option++)
        if (option->programs & programs && strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

bool option_given(const Options *options, const char *name)
{
    const Option *option = option_find(name, options->program);
    return option && options->given & option_bit(option);
}

static bool parse_choice(const char *value, const char *choices, uint32_t *index, Error *error)
{
    const char *choice = choices;
    for (uint32_t i = 0; *choice; i++) {
        size_t length = strcspn(choice, "|");
        if (strlen(value) == length && strncasecmp(value, choice, length) == 0) {
            *index = i;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return fail(error, "'%.200s' is not one of %s", value, choices);
}

static bool is_string(const Option *option)
{
    return option->kind >= KIND_NAME;
}

static bool check_string(OptionKind kind, const char *value, Error *error)
{
    CpuSet pool = {0};
    CpuSet set;
    if (kind == KIND_NAME)
        return segment_name_valid(value, error);
    if (kind == KIND_CPUS)
        return cpus_parse(value, &pool, &set, error);
    return *value || fail(error, "the value is empty");
}

bool option_set(Options *options, const Option *option, const char *value, Error *error)
{
    void *field = (char *)options + option->offset;
    switch (option->kind) {
    case KIND_FLAG:
        *(bool *)field = strcmp(value, "true") == 0;
        return true;
    case KIND_DURATION:
        return parse_duration(value, field, error);
    case KIND_OFFSET:
        return parse_offset(value, field, error);
    case KIND_GAP:
        return parse_gap(value, field, error);
    case KIND_PERCENT:
        return parse_percent(value, field, error);
    case KIND_LIST:
        words_add(field, value);
        return check_string(option->kind, value, error);
    case KIND_COUNT:
        return parse_count(value, option->least, option->most, field, error);
    case KIND_CHOICE:
        return parse_choice(value, option->choices, field, error);
    default:
        if (!check_string(option->kind, value, error))
            return false;
        free_pointer(field);
        *(char **)field = must(strdup(value));
        return true;
    }
}

Options options_default(Program program)
{
    return (Options){.program = program,
                     .name = must(strdup("default")),
                     .interval_ns = NS_PER_S,
                     .settle_ns = 10 * NS_PER_S};
}

void options_free(Options *options)
{
    for (const Option *option = option_table; option < option_table + option_count; option++)
        if (is_string(option))
            free_pointer((char *)options + option->offset);
        else if (option->kind == KIND_LIST)
            words_free((Words *)((char *)options + option->offset));
    words_free(&options->settings_files);
}
