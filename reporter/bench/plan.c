#include "reporter/bench/plan.h"

#include "common/buffer.h"

const char *const hook_names[] = {"setup", "prepare", "conclude", "cleanup"};

enum { RUNS_TO_COMPARE = 10, MOST_RUNS = 1000000 };

#define TOO_FEW_TO_COMPARE "--compare needs two commands or more: -- A... %s B..."

static char *typed_form(const Command *command)
{
    if (command->by_shell)
        return must(strdup(command->argv.all[2]));
    CLEANUP(buffer_free) Buffer out = {0};
    for (uint32_t i = 0; i < command->argv.count; i++) {
        AUTO_FREE char *word = shell_quote(command->argv.all[i]);
        buffer_printf(&out, "%s%s", i ? " " : "", word);
    }
    return must(strdup(buffer_string(&out)));
}

static void add_command(Plan *plan, char *const *words, size_t count, bool by_shell,
                        const char *label, uint32_t combination)
{
    const Options *options = plan->options;
    const Sweep *sweep = &plan->sweep;
    plan->commands = array_grow(plan->commands, plan->count, sizeof *plan->commands);
    Command *command = &plan->commands[plan->count++];
    *command = (Command){.by_shell = by_shell, .combination = combination};
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *word = sweep_expand(sweep, combination, words[i], by_shell);
        words_add(&command->argv, word);
    }
    const char *const lines[HOOKS] = {options->setup, options->prepare, options->conclude,
                                      options->cleanup};
    for (int hook = 0; hook < HOOKS; hook++)
        command->hooks[hook] = sweep_expand(sweep, combination, lines[hook], true);
    command->input = sweep_expand(sweep, combination, options->input, false);
    command->letter = text_format(plan->count <= 26 ? "%c" : "%d",
                                  (int)plan->count + (plan->count <= 26 ? 'A' - 1 : 0));
    command->label = label ? sweep_expand(sweep, combination, label, false) : typed_form(command);
    text_make_printable(command->label);
}

/* Values that the label does not show would leave several commands with one name. */
static void complete_label(const Plan *plan, Command *command, char *const *shown, size_t count)
{
    const Sweep *sweep = &plan->sweep;
    for (uint32_t i = 0; i < sweep->count; i++) {
        AUTO_FREE char *mark = text_format("{%s}", sweep->parameters[i].name);
        bool has_it = false;
        for (size_t j = 0; j < count; j++)
            has_it |= strstr(shown[j], mark) != NULL;
        if (has_it)
            continue;
        AUTO_FREE char *old = command->label;
        command->label = text_format("%s %s=%s", old, sweep->parameters[i].name,
                                     sweep_value(sweep, command->combination, i));
        text_make_printable(command->label);
    }
}

/* `forms` counts the commands as they were typed, before the sweep multiplies them. */
static bool add_form(Plan *plan, char *const *words, size_t count, bool by_shell, uint32_t *forms,
                     Error *error)
{
    const Words *labels = &plan->options->labels;
    char *label = *forms < labels->count ? labels->all[*forms] : NULL;
    uint32_t combinations = sweep_combinations(&plan->sweep);
    if (++*forms * combinations > MOST_COMMANDS)
        return fail(error, "that is more than %d commands", MOST_COMMANDS);
    for (uint32_t i = 0; i < combinations; i++) {
        add_command(plan, words, count, by_shell, label, i);
        complete_label(plan, &plan->commands[plan->count - 1], label ? &label : words,
                       label ? 1 : count);
    }
    return true;
}

static bool add_forms(Plan *plan, uint32_t *forms, Error *error)
{
    const Options *options = plan->options;
    for (uint32_t i = 0; i < options->shell_lines.count; i++)
        if (!add_form(plan, (char *[]){SHELL, "-c", options->shell_lines.all[i]}, 3, true, forms,
                      error))
            return false;
    const char *separator = options->separator ? options->separator : "--";
    for (char **start = options->command; start;) {
        char **end = start;
        while (*end && !(options->compare && strcmp(*end, separator) == 0))
            end++;
        if (end == start)
            return fail(error, TOO_FEW_TO_COMPARE, separator);
        if (!add_form(plan, start, (size_t)(end - start), false, forms, error))
            return false;
        start = *end ? end + 1 : NULL;
    }
    return !options->compare || plan->count > 1 || fail(error, TOO_FEW_TO_COMPARE, separator);
}

static bool mentions(const char *text, const char *mark)
{
    return text && strstr(text, mark);
}

static bool check_parameters_used(const Plan *plan, Error *error)
{
    const Options *options = plan->options;
    for (uint32_t i = 0; i < plan->sweep.count; i++) {
        AUTO_FREE char *mark = text_format("{%s}", plan->sweep.parameters[i].name);
        bool used = mentions(options->prepare, mark) || mentions(options->input, mark);
        for (char **word = options->command; word && *word; word++)
            used |= mentions(*word, mark);
        for (uint32_t j = 0; j < options->shell_lines.count; j++)
            used |= mentions(options->shell_lines.all[j], mark);
        if (!used)
            return fail(error, "-L: neither a command nor --prepare nor --input holds %s", mark);
    }
    return true;
}

/* As many labels as there are commands after the sweep name those one by one. */
static bool check_labels(Plan *plan, uint32_t forms, Error *error)
{
    const Words *labels = &plan->options->labels;
    if (labels->count > forms && labels->count != plan->count)
        return fail(error, "there are %u labels for %u command%s", labels->count, plan->count,
                    plan->count == 1 ? "" : "s");
    for (uint32_t i = 0; labels->count > forms && i < plan->count; i++) {
        Command *command = &plan->commands[i];
        free(command->label);
        command->label = sweep_expand(&plan->sweep, command->combination, labels->all[i], false);
        text_make_printable(command->label);
    }
    return true;
}

/* Comparisons and baselines refer to a command by its label. */
static void make_labels_unique(Plan *plan)
{
    for (Command *command = plan->commands; command < plan->commands + plan->count; command++)
        for (const Command *earlier = plan->commands; earlier < command; earlier++)
            if (strcmp(earlier->label, command->label) == 0) {
                AUTO_FREE char *shared = command->label;
                command->label = text_format("%s (%s)", shared, command->letter);
            }
}

/* People write \d, which POSIX lacks. */
static bool compile_pattern(Plan *plan, const char *text, Error *error)
{
    CLEANUP(buffer_free) Buffer posix = {0};
    bool in_brackets = false;
    for (const char *at = text; *at; at++) {
        size_t length = at[0] == '\\' && at[1] ? 2 : 1;
        const char *class_end = in_brackets && strncmp(at, "[:", 2) == 0 ? strstr(at, ":]") : NULL;
        length = class_end ? (size_t)(class_end + 2 - at) : length;
        in_brackets = *at == '[' || (in_brackets && *at != ']');
        if (strncmp(at, "\\d", 2) == 0)
            buffer_text(&posix, in_brackets ? "0-9" : "[0-9]");
        else
            buffer_bytes(&posix, at, length);
        at += length - 1;
    }
    char reason[128];
    int status = regcomp(&plan->pattern, buffer_string(&posix), REG_EXTENDED | REG_NEWLINE);
    regerror(status, &plan->pattern, reason, sizeof reason);
    plan->counts_operations = status == 0;
    return status == 0 || fail(error, "--per-match '%.200s': %s", text, reason);
}

static bool count_runs(Plan *plan, Error *error)
{
    const Options *options = plan->options;
    bool compares = plan->count > 1 || options->baseline;
    plan->open_ended = options->precision_pct > 0 || options->max_time_ns;
    plan->runs = options->runs      ? options->runs
                 : plan->open_ended ? MOST_RUNS
                 : compares         ? RUNS_TO_COMPARE
                                    : 1;
    if (option_given(options, "precision") && options->precision_pct <= 0)
        return fail(error, "--precision must be above 0%%");
    if (option_given(options, "max-increase") && !compares)
        return fail(error, "--max-increase needs --baseline, or a second command");
    bool judges = options->compare || option_given(options, "max-increase");
    return plan->runs > 1 || !judges || fail(error, "a comparison needs at least 2 runs");
}

bool plan_make(Plan *plan, const Options *options, Error *error)
{
    *plan = (Plan){options};
    for (uint32_t i = 0; i < options->sweeps.count; i++)
        if (!sweep_add(&plan->sweep, options->sweeps.all[i], error))
            return false;
    uint32_t forms = 0;
    if (!check_parameters_used(plan, error) || !add_forms(plan, &forms, error) ||
        !check_labels(plan, forms, error))
        return false;
    make_labels_unique(plan);
    return count_runs(plan, error) &&
           (!options->per_match || compile_pattern(plan, options->per_match, error));
}

void plan_free(Plan *plan)
{
    for (uint32_t i = 0; i < plan->count; i++) {
        Command *command = &plan->commands[i];
        words_free(&command->argv);
        for (int hook = 0; hook < HOOKS; hook++)
            free(command->hooks[hook]);
        free(command->input);
        free(command->label);
        free(command->letter);
    }
    free(plan->commands);
    sweep_free(&plan->sweep);
    if (plan->counts_operations)
        regfree(&plan->pattern);
}
