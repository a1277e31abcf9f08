#include "reporter/bench/sweep.h"

#include "common/buffer.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

static bool read_integer(const char **at, long *value)
{
    char *end = NULL;
    *value = strtol(*at, &end, 10);
    bool found = end > *at && labs(*value / 2) < INT32_MAX * INT64_C(1000000);
    *at = end;
    return found;
}

static bool add_item(Words *values, const char *item, Error *error)
{
    const char *at = item;
    long first = 0;
    long last = 0;
    bool range = read_integer(&at, &first) && strncmp(at, "..", 2) == 0;
    at += range ? 2 : 0;
    if (!range || !read_integer(&at, &last) || *at) {
        words_add(values, item);
        return *item || fail(error, "a value is empty");
    }
    if (last < first)
        return fail(error, "the range %s runs backwards", item);
    for (long value = first; value <= last && values->count <= MOST_COMMANDS; value++) {
        AUTO_FREE char *text = text_format("%ld", value);
        words_add(values, text);
    }
    return true;
}

static bool add_values(Words *values, const char *list, Error *error)
{
    CLEANUP(buffer_free) Buffer item = {0};
    for (const char *at = list;; at++) {
        if (*at && *at != ',') {
            at += at[0] == '\\' && at[1] == ',';
            buffer_bytes(&item, at, 1);
            continue;
        }
        const char *text = buffer_string(&item);
        if (!add_item(values, text + strspn(text, " "), error))
            return false;
        item.size = 0;
        if (!*at)
            return true;
    }
}

bool sweep_add(Sweep *sweep, const char *text, Error *error)
{
    size_t length = strspn(text, NAME_CHARACTERS);
    if (length == 0 || text[length] != '=')
        return fail(error, "-L '%.200s' is not NAME=1,5,9 or NAME=1..9", text);
    if (sweep->count == MOST_PARAMETERS)
        return fail(error, "-L can be given %d times at most", MOST_PARAMETERS);
    Parameter *parameter = &sweep->parameters[sweep->count++];
    parameter->name = must(strndup(text, length));
    for (const Parameter *other = sweep->parameters; other < parameter; other++)
        if (strcmp(other->name, parameter->name) == 0)
            return fail(error, "-L %s is given twice", parameter->name);
    if (!add_values(&parameter->values, text + length + 1, error))
        return fail_within(error, "-L %s", parameter->name);
    return sweep_combinations(sweep) <= MOST_COMMANDS ||
           fail(error, "-L makes more than %d commands", MOST_COMMANDS);
}

void sweep_free(Sweep *sweep)
{
    for (uint32_t i = 0; i < sweep->count; i++) {
        free(sweep->parameters[i].name);
        words_free(&sweep->parameters[i].values);
    }
}

uint32_t sweep_combinations(const Sweep *sweep)
{
    uint32_t count = 1;
    for (uint32_t i = 0; i < sweep->count; i++)
        count *= sweep->parameters[i].values.count;
    return count;
}

const char *sweep_value(const Sweep *sweep, uint32_t combination, uint32_t parameter)
{
    for (uint32_t i = sweep->count - 1; i > parameter; i--)
        combination /= sweep->parameters[i].values.count;
    const Words *values = &sweep->parameters[parameter].values;
    return values->all[combination % values->count];
}

char *shell_quote(const char *word)
{
    if (*word && !word[strspn(word, NAME_CHARACTERS "./:=,+%@")])
        return must(strdup(word));
    CLEANUP(buffer_free) Buffer out = {0};
    buffer_text(&out, "'");
    for (; *word; word++)
        buffer_bytes(&out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_text(&out, "'");
    return must(strdup(buffer_string(&out)));
}

/* The parameter whose {NAME} begins at `at`, or -1. */
static int parameter_at(const Sweep *sweep, const char *at)
{
    for (uint32_t i = 0; *at == '{' && i < sweep->count; i++) {
        size_t length = strlen(sweep->parameters[i].name);
        if (strncmp(at + 1, sweep->parameters[i].name, length) == 0 && at[length + 1] == '}')
            return (int)i;
    }
    return -1;
}

/* Inside quotes, a value that needs its own stands between their end and their beginning anew. */
static void put_for_shell(Buffer *out, const char *value, char quote)
{
    AUTO_FREE char *quoted = shell_quote(value);
    size_t reopened = quote && strcmp(quoted, value) != 0;
    buffer_bytes(out, &quote, reopened);
    buffer_text(out, quoted);
    buffer_bytes(out, &quote, reopened);
}

char *sweep_expand(const Sweep *sweep, uint32_t combination, const char *text, bool for_shell)
{
    if (!text)
        return NULL;
    CLEANUP(buffer_free) Buffer out = {0};
    char quote = '\0';
    for (const char *at = text; *at; at++) {
        int parameter = parameter_at(sweep, at);
        if (parameter >= 0) {
            const char *value = sweep_value(sweep, combination, (uint32_t)parameter);
            if (for_shell)
                put_for_shell(&out, value, quote);
            else
                buffer_text(&out, value);
            at = strchr(at, '}');
            continue;
        }
        if (for_shell && *at == '\\' && at[1] && quote != '\'')
            buffer_bytes(&out, at++, 1);
        else if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? '\0' : *at);
        buffer_bytes(&out, at, 1);
    }
    return must(strdup(buffer_string(&out)));
}
