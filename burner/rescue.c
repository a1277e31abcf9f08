#include "burner/rescue.h"

#include "common/base.h"
#include "common/clock.h"

#include <stdio.h>
#include <string.h>

/* An ordinary task can run just as long, so ask for the exact length, or for the exact period. */
bool rescue_suspected(int64_t waited_ns, int64_t present_ns, int64_t *last_ns)
{
    if (waited_ns < 900 * NS_PER_MS || waited_ns > NS_PER_S)
        return false;
    bool in_step = llabs(present_ns - *last_ns - NS_PER_S) < 15 * NS_PER_MS;
    *last_ns = present_ns;
    return in_step || llabs(waited_ns - 950 * NS_PER_MS) < 5 * NS_PER_MS;
}

int64_t rescue_idle_steps(uint32_t cpu)
{
    enum { FIELDS_BEFORE_IDLE = 3 };
    FILE *stat = fopen("/proc/stat", "r");
    if (!stat)
        return -1;
    AUTO_FREE char *name = text_format("cpu%u ", cpu);
    char line[256];
    int64_t steps = -1;
    while (steps < 0 && fgets(line, sizeof line, stat)) {
        if (strncmp(line, name, strlen(name)) != 0)
            continue;
        char *at = line + strlen(name);
        for (int field = 0; field < FIELDS_BEFORE_IDLE; field++)
            strtoll(at, &at, 10);
        steps = strtoll(at, &at, 10);
        steps += strtoll(at, &at, 10);
    }
    fclose(stat);
    return steps;
}
