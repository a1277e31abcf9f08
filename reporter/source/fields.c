#include "reporter/source/fields.h"

#include "common/clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool field_optional(const json_t *object, const char *key, double least, double most, double *value,
                    Error *error)
{
    const json_t *member = json_object_get(object, key);
    *value = json_is_number(member) ? json_number_value(member) : NAN;
    return !member || json_is_null(member) || (*value >= least && *value <= most) ||
           fail(error, "'%s' is not a number from %g to %g", key, least, most);
}

bool field_required(const json_t *object, const char *key, double least, double most, double *value,
                    Error *error)
{
    return field_optional(object, key, least, most, value, error) &&
           (!isnan(*value) || fail(error, "'%s' is missing", key));
}

int64_t field_to_ns(double seconds)
{
    return llround(seconds * 1e6) * NS_PER_US;
}

const char *field_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

void field_copy_printable(const json_t *object, const char *key, char *to, size_t size)
{
    snprintf(to, size, "%s", field_text(object, key));
    text_make_printable(to);
}

size_t field_choice(const json_t *object, const char *key, const char *const *names, size_t count)
{
    size_t i = 0;
    while (i < count && strcmp(field_text(object, key), names[i]) != 0)
        i++;
    return i;
}
