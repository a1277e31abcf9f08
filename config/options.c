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
};

#define FIELD(field_kind, field) .kind = KIND_##field_kind, .offset = offsetof(Options, field)

const Option option_table[] = {
    {"interval", 'i', READ | SAVED, FIELD(DURATION, interval_ns), "T",
     "time between readings: 5, 0.5, 10ms (default 1)"},
    {"count", 'n', READ, FIELD(COUNT, count), "N", "stop after N readings", .least = 1,
     .most = INT64_MAX},
    {"step", 's', READ, FIELD(FLAG, step), NULL, "take one reading, then exit"},
    {"mode", 'm', READ | SAVED, FIELD(CHOICE, mode), "0|1",
     "0 utilization (default), 1 system performance", "0|1"},
    {"basis", 0, READ | SAVED, FIELD(CHOICE, basis), "BASIS",
     "measure lost time (default) or lost score", "time|score"},
    {"output", 'o', READ | SAVED, FIELD(CHOICE, output), "FORMAT",
     "text, json, csv, prometheus, trace or classic", "text|json|csv|prometheus|trace|classic"},
    {"out", 0, READ, FIELD(PATH, out), "FILE", "write the report to FILE"},
    {"batch", 'b', READ | SAVED, FIELD(FLAG, batch), NULL, "print lines, never the live view"},
    {"gaps", 0, READ, FIELD(FLAG, gaps), NULL, "end with percentiles of interruption length"},
    {"no-burn", 0, READ | SAVED, FIELD(FLAG, no_burn), NULL,
     "start no burners; read the kernel's counters"},
    {"cpus", 'P', ALL | SAVED, FIELD(CPUS, cpus), "LIST", "only these CPUs: 0,2,4-7 or 12- or all"},
    {"name", 'N', ALL | SAVED, FIELD(NAME, name), "NAME",
     "which set of burners (default: default)"},

    {"record", 0, READ, FIELD(PATH, record), "FILE", "also write the run to FILE, for --replay"},
    {"replay", 0, READ, FIELD(PATH, replay), "FILE",
     "read a recording in place of burners; - is stdin"},
    {"from", 0, READ, FIELD(OFFSET, from_ns), "T", "with --replay: begin T into the run"},
    {"to", 0, READ, FIELD(DURATION, to_ns), "T", "with --replay: end T into the run"},

    {"calibrate", 'c', READ, FIELD(FLAG, calibrate), NULL,
     "calibrate for one interval, store, and exit"},
    {"force", 0, READ, FIELD(FLAG, force), NULL, "with -c: take the present load as the baseline"},
    {"calibration", 0, READ | SAVED, FIELD(PATH, calibration), "FILE",
     "where the calibration is stored"},
    {"selftest", 0, READ, FIELD(FLAG, selftest), NULL, "check dtop against known loads"},

    {"runs", 'r', READ, FIELD(COUNT, runs), "N", "run COMMAND N times", .least = 1, .most = 100000},
    {"warmup", 'w', READ, FIELD(COUNT, warmup), "N", "first run COMMAND N times unmeasured",
     .least = 0, .most = 100000},
    {"per", 0, READ, FIELD(COUNT, per), "N", "COMMAND does N operations: show the cost of one",
     .least = 1, .most = INT64_MAX},
    {"compare", 0, READ, FIELD(FLAG, compare), NULL, "compare two commands: -- A... -- B..."},
    {"separator", 0, READ, FIELD(TEXT, separator), "WORD",
     "with --compare: WORD stands between A and B"},

    {"daemon", 'd', LAUNCH, FIELD(FLAG, daemon), NULL, "return once the burners run"},
    {"timeout", 't', LAUNCH, FIELD(DURATION, timeout_ns), "T", "stop after this long: 30, 10m, 2h"},
    {"on-demand", 0, LAUNCH | SAVED, FIELD(FLAG, on_demand), NULL,
     "sleep while no reader is attached"},
    {"transient", 0, LAUNCH, FIELD(FLAG, transient), NULL, "stop when the last reader leaves"},
    {"cgroup", 0, START | SAVED, FIELD(TEXT, cgroup), "PATH", "put the burners in this cgroup"},
    {"no-cgroup", 0, START | SAVED, FIELD(FLAG, no_cgroup), NULL,
     "leave the burners in the caller's cgroup"},
    {"status", 0, LAUNCH, FIELD(FLAG, status), NULL, "describe the running set"},
    {"output", 'o', LAUNCH, FIELD(CHOICE, output), "FORMAT", "with --status: text or json",
     "text|json"},
    {"stop", 0, LAUNCH, FIELD(FLAG, stop), NULL, "stop the running set"},

    {"config", 0, ALL, FIELD(PATH, config), "FILE", "read settings from FILE"},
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
    return (Options){.program = program, .name = must(strdup("default")), .interval_ns = NS_PER_S};
}

void options_free(Options *options)
{
    for (const Option *option = option_table; option < option_table + option_count; option++)
        if (is_string(option))
            free_pointer((char *)options + option->offset);
    for (char **path = options->settings_files; path && *path; path++)
        free(*path);
    free(options->settings_files);
}
