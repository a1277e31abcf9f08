#include "burner/timebase.h"

#include "common/file.h"

#include <string.h>

typedef struct {
    uint64_t ticks;
    int64_t ns;
} Instant;

/* Both clocks at one moment: the try that was least interrupted. */
static Instant read_both(void)
{
    Instant best = {0};
    uint64_t best_width = UINT64_MAX;
    for (int attempt = 0; attempt < 32; attempt++) {
        uint64_t before = timebase_read(true);
        int64_t ns = now_ns();
        uint64_t width = timebase_read(true) - before;
        if (width < best_width) {
            best_width = width;
            best = (Instant){before + width / 2, ns};
        }
    }
    return best;
}

Timebase timebase_choose(void)
{
    /* The kernel keeps time by the counter only if it is steady and agrees between CPUs. */
    char source[32];
    file_read_value("/sys/devices/system/clocksource/clocksource0", "current_clocksource", source,
                    sizeof source);
    if (strcmp(source, "tsc") != 0 && strcmp(source, "arch_sys_counter") != 0)
        return (Timebase){false, 1 << TIMEBASE_SHIFT};
    Instant start = read_both();
    sleep_ns(5 * NS_PER_MS);
    Instant end = read_both();
    double ns_per_tick = (double)(end.ns - start.ns) / (double)(end.ticks - start.ticks);
    return (Timebase){true, (uint64_t)(ns_per_tick * (1 << TIMEBASE_SHIFT) + 0.5)};
}
