/* The conditions under which a calibration holds. */
#include "config/calibration.h"

#include "common/file.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

/* A hypervisor gives many models one name, so the numbers go in too. The last two are arm64's. */
static void describe_cpu(char *model, size_t size)
{
    static const char *const keys[] = {"\nmodel name\t", "\ncpu family\t", "\nmodel\t",
                                       "\nCPU implementer\t", "\nCPU part\t"};
    char cpuinfo[2048];
    file_read_value("/proc", "cpuinfo", cpuinfo, sizeof cpuinfo);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *line = strstr(cpuinfo, keys[i]);
        const char *value = line ? strstr(line, ": ") : NULL;
        size_t used = strlen(model);
        if (value)
            snprintf(model + used, size - used, "%s%.*s", used ? " / " : "",
                     (int)strcspn(value + 2, "\n"), value + 2);
    }
}

Conditions conditions_here(const char *burn_loop)
{
    Conditions conditions = {0};
    describe_cpu(conditions.cpu_model, sizeof conditions.cpu_model);
    snprintf(conditions.burn_loop, sizeof conditions.burn_loop, "%.31s", burn_loop);
    struct utsname system;
    uname(&system);
    snprintf(conditions.kernel, sizeof conditions.kernel, "%s", system.release);
    time_t now = time(NULL);
    strftime(conditions.date, sizeof conditions.date, "%FT%TZ", gmtime(&now));
    return conditions;
}

bool conditions_match(const Conditions *a, const Conditions *b)
{
    return strcmp(a->cpu_model, b->cpu_model) == 0 && strcmp(a->burn_loop, b->burn_loop) == 0;
}

bool conditions_outdated(const Conditions *old, const Conditions *now)
{
    long version = strtol(old->burn_loop, NULL, 10);
    return strcmp(old->cpu_model, now->cpu_model) == 0 && version > 0 &&
           version < strtol(now->burn_loop, NULL, 10);
}
