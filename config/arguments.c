#include "config/arguments.h"

#include <getopt.h>
#include <string.h>

enum { LONG_ONLY = 256 };

static int getopt_value(const Option *option)
{
    return option->letter ? option->letter : LONG_ONLY + (int)(option - option_table);
}

static const Option *find_by_value(Program program, int value)
{
    for (const Option *option = option_table; option < option_table + option_count; option++)
        if (option->programs & program && getopt_value(option) == value)
            return option;
    return NULL;
}

/* For a value that was refused: what was probably meant, or nothing. */
static const char *hint_for(const Options *options, const Option *option, const char *value)
{
    if (options->program == PROGRAM_LAUNCH)
        return "";
    if (option->letter == 'o' && strpbrk(value, "./"))
        return "; name a file with --out";
    if (option->letter == 'w' && strcmp(value, "ho") == 0)
        return "; --who has two dashes";
    bool names = strcmp(option->name, "by") == 0 &&
                 strstr(option_find("who-by", options->program)->choices, value);
    return names ? "; see --who-by" : "";
}

static bool refuse_long(const char *word, Error *error)
{
    const Option *other = option_find(word + strlen("--"), PROGRAM_LAUNCH | PROGRAM_DTOP);
    if (other)
        return fail(error, "%s is an option of %s", word,
                    other->programs & PROGRAM_DTOP ? "dtop" : "dtop-launch");
    return fail(error, "unknown or ambiguous option '%s'; see --help", word);
}

static bool take(Options *options, const Option *option, const char *value, Error *error)
{
    /* Other tools take one of these for each command; to keep only the last would mislead. */
    if (option->programs & FOR_COMMANDS &&
        (option->kind == KIND_TEXT || option->kind == KIND_PATH) &&
        options->given & option_bit(option))
        return fail(error, "--%s is given twice; one holds for all commands", option->name);
    options->given |= option_bit(option);
    return option_set(options, option, value, error) ||
           fail(error, "--%s: %s%s", option->name, error->text, hint_for(options, option, value));
}

static bool take_options(Options *options, int argc, char **argv, Error *error)
{
    struct option long_options[65] = {0};
    char letters[2 * 64 + 2] = ":";
    size_t long_count = 0;
    size_t letter_count = 1;
    for (const Option *option = option_table; option < option_table + option_count; option++) {
        if (!(option->programs & options->program))
            continue;
        long_options[long_count++] =
            (struct option){option->name, option->argument != NULL, NULL, getopt_value(option)};
        if (option->letter)
            letters[letter_count++] = option->letter;
        if (option->letter && option->argument)
            letters[letter_count++] = ':';
    }
    optind = 0;
    for (int value; (value = getopt_long(argc, argv, letters, long_options, NULL)) != -1;) {
        const Option *option = find_by_value(options->program, value);
        const Option *culprit = find_by_value(options->program, optopt);
        if (option && !take(options, option, option->argument ? optarg : "true", error))
            return false;
        if (!option && culprit)
            return fail(error, "--%s %s", culprit->name,
                        value == ':' ? "needs a value" : "takes no value");
        if (!option && optopt)
            return fail(error, "unknown option '-%c'; see --help%s", optopt,
                        options->program == PROGRAM_LAUNCH ? "" : ", or put '--' before a command");
        if (!option)
            return refuse_long(argv[optind - 1], error);
    }
    return true;
}

/* The mpstat form: [interval [count]]. */
static bool take_operands(Options *options, int argc, char **argv, Error *error)
{
    static const char *const names[] = {"interval", "count"};
    for (size_t i = 0; optind < argc; i++, optind++) {
        const char *word = argv[optind];
        const Option *option = i < COUNT_OF(names) ? option_find(names[i], options->program) : NULL;
        if (!option || !strchr("0123456789.", *word))
            return fail(error, "unexpected argument '%s'%s", word,
                        options->program == PROGRAM_LAUNCH ? "" : "; put '--' before a command");
        if (option_given(options, option->name))
            return fail(error, "the %s is given twice", option->name);
        if (!take(options, option, word, error))
            return false;
    }
    return true;
}

/* The first of `names` that was given, or NULL. */
static const char *first_given(const Options *options, const char *const *names)
{
    while (*names && !option_given(options, *names))
        names++;
    return *names;
}

static bool check_combinations(const Options *options, Error *error)
{
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define WATCHING "who", "who-by", "by", "spikes", "max-gap", "marks"
    const struct {
        const char *name;
        const char *const *excludes;
    } conflicts[] = {
        {"step", NAMES("count")},
        {"calibrate", NAMES("count", "gaps", "selftest", WATCHING)},
        {"per", NAMES("per-match")},
        {"selftest", NAMES("count", "step", "gaps", "interval", "basis", "mode", WATCHING)},
        {"record", NAMES("calibrate", "selftest")},
        {"replay", NAMES("calibrate", "selftest", "calibration", "cgroup", "no-cgroup", "marks")},
        {"no-burn",
         NAMES("calibrate", "selftest", "gaps", "spikes", "max-gap", "replay", "cgroup")},
        {"cgroup", NAMES("no-cgroup")},
        {"status", NAMES("stop", "daemon", "timeout", "on-demand", "cpus", "cgroup")},
        {"stop", NAMES("daemon", "timeout", "on-demand", "cpus", "cgroup")},
    };
    for (size_t i = 0; i < COUNT_OF(conflicts); i++) {
        const char *other = first_given(options, conflicts[i].excludes);
        if (other && option_given(options, conflicts[i].name))
            return fail(error, "--%s does not go with --%s", conflicts[i].name, other);
    }
    bool commands = options_run_commands(options);
    for (const Option *option = option_table; option < option_table + option_count; option++)
        if (options->given & option_bit(option) &&
            option->programs & (commands ? FOR_READINGS : FOR_COMMANDS))
            return fail(error, "--%s %s a command, after '--' or from --sh", option->name,
                        commands ? "does not go with" : "needs");
    const char *bound = first_given(options, NAMES("from", "to"));
    if (bound && !options->replay)
        return fail(error, "--%s needs --replay", bound);
    if (options->to_ns && options->to_ns <= options->from_ns)
        return fail(error, "--to must be later than --from");
    if (options->force && !options->calibrate)
        return fail(error, "--force needs --calibrate");
    if (options->separator && !options->compare)
        return fail(error, "--separator needs --compare");
    return true;
}

bool arguments_parse(Options *options, int argc, char **argv, Error *error)
{
    int own = 1;
    while (own < argc && (options->program == PROGRAM_LAUNCH || strcmp(argv[own], "--") != 0))
        own++;
    if (own == argc - 1)
        return fail(error, "no command after '--'");
    if (own < argc)
        options->command = argv + own + 1;
    return take_options(options, own, argv, error) && take_operands(options, own, argv, error) &&
           check_combinations(options, error);
}
