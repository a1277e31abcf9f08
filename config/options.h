/* Every option of the three commands, declared once for the command line, help and settings. */
#pragma once

#include "common/error.h"
#include "common/words.h"

typedef enum {
    PROGRAM_LAUNCH = 1,
    PROGRAM_REPORT = 2,
    PROGRAM_DTOP = 4,
} Program;

enum {
    OUTPUT_TEXT,
    OUTPUT_JSON,
    OUTPUT_CSV,
    OUTPUT_PROMETHEUS,
    OUTPUT_TRACE,
    OUTPUT_CLASSIC,
    OUTPUT_HTML,
    OUTPUT_MARKDOWN,
    OUTPUT_COUNT
};
enum { BASIS_TIME, BASIS_SCORE };
enum { MODE_UTILIZATION, MODE_PERFORMANCE };

/* Strings are owned, and NULL when not set. Counts and `timeout_ns` are 0 when not set. */
typedef struct {
    Program program;
    uint64_t given; /* a bit for each row of the table that the command line set */

    char *name, *cpus, *config;
    Words settings_files; /* those that were read, includes too */
    bool help, version;

    bool daemon, status, stop, no_cgroup, on_demand, transient;
    int64_t timeout_ns;
    char *cgroup;

    bool calibrate, force, step, batch, gaps, selftest, no_burn;
    int64_t interval_ns;
    uint64_t count;
    uint32_t output, basis, mode;
    char *out, *calibration;

    bool who;
    uint32_t who_by, by;
    int64_t spikes_ns, max_gap_ns;
    char *marks;

    char *record, *replay;
    int64_t from_ns, to_ns;

    char **command; /* points into argv; NULL without one */
    bool compare;
    char *separator;
    uint64_t runs, warmup, per;
    Words shell_lines, labels, sweeps;
    char *setup, *prepare, *conclude, *cleanup, *input, *per_match, *baseline;
    bool ignore_failure;
    int64_t run_timeout_ns, max_time_ns, settle_ns;
    double precision_pct, max_increase_pct;
} Options;

typedef enum {
    KIND_FLAG,
    KIND_DURATION,
    KIND_OFFSET,
    KIND_GAP,
    KIND_PERCENT,
    KIND_LIST, /* each use adds a word */
    KIND_COUNT,
    KIND_CHOICE,
    KIND_NAME, /* From here on, the value is a string. */
    KIND_CPUS,
    KIND_TEXT,
    KIND_PATH,
} OptionKind;

typedef struct {
    const char *name;
    char letter;       /* or 0 */
    unsigned programs; /* Program bits, IN_SETTINGS and the FOR_ bits */
    OptionKind kind;
    size_t offset;        /* of its field in Options */
    const char *argument; /* as --help shows it; NULL for a flag */
    const char *help;
    const char *choices;  /* KIND_CHOICE: "a|b|c" */
    uint64_t least, most; /* KIND_COUNT */
    const char *heading;  /* in --help, of the rows from here on */
} Option;

enum { IN_SETTINGS = 8, FOR_COMMANDS = 16, FOR_READINGS = 32 /* it is of use there alone */ };

extern const Option option_table[];
extern const size_t option_count;

static inline uint64_t option_bit(const Option *option)
{
    return UINT64_C(1) << (option - option_table);
}

/* The row with this name and any of the `programs` bits, or NULL. */
const Option *option_find(const char *name, unsigned programs);

/* Checks a value and stores it. A flag takes "true" or "false". */
bool option_set(Options *options, const Option *option, const char *value, Error *error);

/* Whether the command line set the option. */
bool option_given(const Options *options, const char *name);

static inline bool options_run_commands(const Options *options)
{
    return options->command || options->shell_lines.count > 0;
}

static inline bool options_want_who(const Options *options)
{
    return options->who || option_given(options, "who-by");
}

Options options_default(Program program);
void options_free(Options *options);
