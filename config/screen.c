#include "config/screen.h"

#include <ctype.h>
#include <string.h>

static const char *end_of_string(Screening *screening, const char *at, Error *error)
{
    const char *end = at + 1;
    while (*end && *end != '"' && *end != '\n')
        end += *end == '\\' && end[1] ? 2 : 1;
    screening->string_bytes += (size_t)(end - at);
    if (*end != '"')
        error_set(error, 0, "a string has no closing quote");
    else if (screening->string_bytes > LIMIT_STRING_BYTES)
        error_set(error, 0, "the strings pass the limit of %d KiB", LIMIT_STRING_BYTES >> 10);
    else
        return end + 1;
    return NULL;
}

/* A name or a number. */
static const char *end_of_word(const char *at, Error *error)
{
    const char *end = at;
    while (isalnum((unsigned char)*end) || (*end && strchr("._-+", *end)))
        end++;
    if (!isdigit((unsigned char)*at))
        return end;
    int length = (int)MIN(end - at, 40);
    char *suffix = NULL;
    unsigned long long value = strtoull(at, &suffix, at[1] == 'x' || at[1] == 'X' ? 16 : 10);
    bool wide = suffix[0] == 'L';
    if ((wide || suffix == end) && value > (wide ? INT64_MAX : INT32_MAX))
        error_set(error, 0, "the integer %.*s is out of range", length, at);
    else if (suffix < end && !strchr("LeE.", *suffix))
        error_set(error, 0, "put %.*s in double quotes", length, at);
    else
        return end;
    return NULL;
}

static bool count_punctuation(Screening *screening, char mark, Error *error)
{
    unsigned *depth = &screening->depth;
    if (mark == '{' || mark == '[' || mark == '(') {
        if (++*depth > LIMIT_NESTING)
            return fail(error, "nested deeper than the limit of %d", LIMIT_NESTING);
        screening->keys[*depth] = screening->commas[*depth] = 0;
    } else if (mark == '}' || mark == ']' || mark == ')') {
        *depth -= *depth > 0;
    } else if ((mark == '=' || mark == ':') && ++screening->keys[*depth] > LIMIT_KEYS_IN_GROUP) {
        return fail(error, "more than the limit of %d keys in one group", LIMIT_KEYS_IN_GROUP);
    } else if (mark == ',' && ++screening->commas[*depth] > LIMIT_LIST_LENGTH) {
        return fail(error, "a list is longer than the limit of %d", LIMIT_LIST_LENGTH);
    }
    screening->items += mark == '=' || mark == ':' || mark == ',';
    return screening->items <= LIMIT_ITEMS ||
           fail(error, "more than the limit of %d values", LIMIT_ITEMS);
}

const char *screen_token(Screening *screening, const char *at, Error *error)
{
    if (*at == '"')
        return end_of_string(screening, at, error);
    if (*at == '#' || (at[0] == '/' && at[1] == '/'))
        return strchrnul(at, '\n');
    if (at[0] == '/' && at[1] == '*') {
        const char *close = strstr(at + 2, "*/");
        if (!close)
            error_set(error, 0, "a comment has no closing */");
        return close ? close + 2 : NULL;
    }
    if (isalnum((unsigned char)*at) || *at == '.')
        return end_of_word(at, error);
    return count_punctuation(screening, *at, error) ? at + 1 : NULL;
}
