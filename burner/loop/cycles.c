#include "burner/loop/cycles.h"

#include "common/base.h"
#include "common/clock.h"
#include "common/sys/cpus.h"

#include <sched.h>

/* Of a few tries, the one that was least interrupted. *width is how many cycles it took. */
static Instant narrowest_instant(uint64_t *width)
{
    Instant best = {0};
    *width = UINT64_MAX;
    for (int attempt = 0; attempt < 4; attempt++) {
        uint64_t before = cycles_read();
        int64_t ns = now_ns();
        uint64_t took = cycles_read() - before;
        if (took < *width) {
            *width = took;
            best = (Instant){before + took / 2, ns};
        }
    }
    return best;
}

Instant cycles_instant(void)
{
    return narrowest_instant(&(uint64_t){0});
}

Rate cycles_measure_rate(void)
{
    enum { SPAN_IN_WIDTHS = 20000, MOST_ROUNDS = 50 }; /* good to 0.005% */
    CpuSet allowed = cpus_allowed();
    cpus_pin(0, (uint32_t)sched_getcpu());
    uint64_t width = 0;
    Instant start = narrowest_instant(&width);
    Instant end = start;
    for (int i = 0; i < MOST_ROUNDS && end.cycles - start.cycles <= SPAN_IN_WIDTHS * width; i++) {
        /* Some counters stop while the CPU sleeps deeply, so keep it awake. */
        for (int64_t until_ns = end.ns + 2 * NS_PER_MS; end.ns < until_ns;)
            end = cycles_instant();
    }
    cpus_confine(0, &allowed);
    return rate_between(start, end);
}
