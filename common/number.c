#include "common/number.h"

#include "common/clock.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count, Error *error)
{
    const char *start = skip_blanks(text);
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(start, &end, 10);
    if (!isdigit((unsigned char)*start) || *skip_blanks(end) || errno || value < least ||
        value > most)
        return fail(error, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text, least,
                    most);
    *count = value;
    return true;
}

/* Returns 0 for an unknown unit. */
static double unit_ns(const char *text)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9},     {"us", 1e3},   {"\u00b5s", 1e3}, {"\u03bcs", 1e3},
                 {"ms", 1e6},   {"s", 1e9},    {"sec", 1e9},     {"m", 60e9},
                 {"min", 60e9}, {"h", 3600e9}, {"d", 86400e9}};
    size_t length = strcspn(text, " \t");
    if (*skip_blanks(text + length))
        return 0;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strlen(units[i].name) == length && strncasecmp(text, units[i].name, length) == 0)
            return units[i].ns;
    return 0;
}

static bool parse_time(const char *text, bool may_be_zero, int64_t least_ns, int64_t *ns,
                       Error *error)
{
    if (strchr(text, ','))
        return fail(error, "'%s' has a comma; write decimals with a point", text);
    const char *start = skip_blanks(text);
    char *end = NULL;
    double value = strtod(start, &end);
    /* strtod also takes "nan", "inf" and hexadecimal. */
    bool decimal = end > start && start + strspn(start, "0123456789.eE+-") >= end;
    double unit = unit_ns(skip_blanks(end));
    if (!decimal || unit == 0)
        return fail(error, "'%s' is not a duration such as 5, 0.5 or 10ms", text);
    double rounded = value * unit + 0.5;
    if ((rounded < (double)least_ns && !(may_be_zero && value == 0)) || rounded > 365 * 86400e9)
        return fail(error, "'%s' is out of range: from %s to 365d", text,
                    least_ns < NS_PER_MS ? "1us" : "1ms");
    *ns = (int64_t)rounded;
    return true;
}

bool parse_duration(const char *text, int64_t *ns, Error *error)
{
    return parse_time(text, false, NS_PER_MS, ns, error);
}

bool parse_offset(const char *text, int64_t *ns, Error *error)
{
    return parse_time(text, true, NS_PER_MS, ns, error);
}

bool parse_gap(const char *text, int64_t *ns, Error *error)
{
    /* Gaps are shown in microseconds, and hardly one lasts this many seconds. */
    enum { AMBIGUOUS_S = 10 };
    if (!parse_time(text, false, NS_PER_US, ns, error))
        return false;
    return *ns < AMBIGUOUS_S * NS_PER_S || strpbrk(text, "smhdSMHD") ||
           fail(error, "'%.40s' needs a unit, as in %gus", text, to_seconds(*ns));
}

bool parse_percent(const char *text, double *percent, Error *error)
{
    const char *start = skip_blanks(text);
    const char *end = start + strspn(start, "0123456789.");
    char *parsed = NULL;
    *percent = strtod(start, &parsed);
    const char *sign = skip_blanks(end);
    if (end == start || parsed != end || *sign != '%' || *skip_blanks(sign + 1) || *percent > 1e6)
        return fail(error, "'%s' is not a percentage such as 3%% or 0.5%%", text);
    return true;
}
