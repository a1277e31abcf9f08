#include "reporter/bench/baseline.h"

#include "common/file.h"
#include "reporter/source/fields.h"

#include <math.h>

enum { SIZE_LIMIT = 256 << 20 };

/* Objects may stand on a line each or be spread over many, as jq leaves them. */
static bool read_commands(const char *text, size_t size, json_t *commands, Error *error)
{
    const char *end = text + size;
    const char *at = text + (strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
    while ((at += strspn(at, " \t\r\n")) < end) {
        json_error_t problem;
        json_auto_t *object = json_loadb(at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK, &problem);
        if (!object) {
            for (const char *before = text; before < at; before++)
                problem.line += *before == '\n';
            return fail(error, "line %d is not JSON from 'dtop -o json --out FILE': %s",
                        problem.line, problem.text);
        }
        if (strcmp(field_text(object, "type"), "command") == 0)
            json_array_append(commands, object);
        at += problem.position;
    }
    return json_array_size(commands) > 0 || fail(error, "it holds no cost of a command");
}

static bool same_words(const json_t *words, const Command *command)
{
    bool same = json_array_size(words) == command->argv.count;
    for (uint32_t i = 0; same && i < command->argv.count; i++) {
        const char *word = json_string_value(json_array_get(words, i));
        same = word && strcmp(word, command->argv.all[i]) == 0;
    }
    return same;
}

/* By its label, else by its words. */
static const json_t *find_stored(const json_t *commands, const Command *command)
{
    size_t count = json_array_size(commands);
    for (size_t i = count; i-- > 0;)
        if (strcmp(field_text(json_array_get(commands, i), "label"), command->label) == 0)
            return json_array_get(commands, i);
    for (size_t i = count; i-- > 0;)
        if (same_words(json_object_get(json_array_get(commands, i), "command"), command))
            return json_array_get(commands, i);
    return NULL;
}

/* Results of 1.1 and before do not say where they are from. */
static bool check_machine(const json_t *stored, const Result *result, Error *error)
{
    const json_t *machine = json_object_get(stored, "machine");
    double cpus = 0;
    if (!machine)
        return true;
    if (!field_required(machine, "cpus", 1, CPU_LIMIT, &cpus, error))
        return false;
    if (strcmp(field_text(machine, "cpu_model"), result->machine.cpu_model) == 0 &&
        cpus == result->online_count)
        return true;
    return fail(
        error,
        "it is from another kind of machine (%.0f x %.160s, not %u x %s); store one here, or "
        "run both commands with --compare",
        cpus, field_text(machine, "cpu_model"), result->online_count, result->machine.cpu_model);
}

static bool read_figure(const json_t *stored, const char *key, Figure *figure, Error *error)
{
    AUTO_FREE char *interval_key = text_format("%s_ci95", key);
    return field_optional(stored, key, -MOST_SECONDS, MOST_SECONDS, &figure->mean, error) &&
           field_optional(stored, interval_key, 0, MOST_SECONDS, &figure->ci95, error);
}

static bool take_stored(const json_t *commands, const Result *result, Outcome *outcome,
                        Error *error)
{
    const char *label = outcome->command->label;
    const json_t *stored = find_stored(commands, outcome->command);
    /* As with ./old and ./new: one stored cost goes with one command, unless a label says no. */
    if (!stored && json_array_size(commands) == 1 && result->plan->count == 1 &&
        result->plan->options->labels.count == 0) {
        stored = json_array_get(commands, 0);
        field_copy_printable(stored, "label", outcome->stored.other_label,
                             sizeof outcome->stored.other_label);
    }
    if (!stored)
        return fail(error, "it has no cost for %s; give the same --label in both runs", label);
    if (!check_machine(stored, result, error) ||
        !read_figure(stored, "cpu_s", &outcome->stored.cpu_s, error) ||
        !read_figure(stored, "cpu_s_per_op", &outcome->stored.per_operation_s, error))
        return false;
    outcome->stored.anonymous = !json_object_get(stored, "machine");
    outcome->stored.coarse = json_is_false(json_object_get(stored, "burners"));
    if (strcmp(field_text(stored, "cpu_list"), result->cpu_list) != 0)
        return fail(error, "it is of CPUs %.200s, not %s; give the same -P",
                    field_text(stored, "cpu_list"), result->cpu_list);
    if (result->plan->counts_operations && isnan(outcome->stored.per_operation_s.mean))
        return fail(error, "it has no cost per operation for %s; store it with --per-match", label);
    if (json_number_value(json_object_get(stored, "exit")) != 0)
        return fail(error, "its cost for %s is that of a run that failed", label);
    return !isnan(outcome->stored.cpu_s.mean + outcome->stored.cpu_s.ci95) ||
           fail(error, "its cost for %s is missing, or only a lower bound", label);
}

bool baseline_load(const char *path, Result *result, Error *error)
{
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    if (!file_read(path, SIZE_LIMIT, &text, &size, error))
        return false;
    json_auto_t *commands = json_array();
    bool ok = read_commands(text, size, commands, error);
    for (uint32_t i = 0; ok && i < result->plan->count; i++)
        ok = take_stored(commands, result, &result->outcomes[i], error);
    return ok || fail_within(error, "--baseline %s", path);
}
