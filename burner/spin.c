#include "burner/spin.h"

#include "common/base.h"

#define PRIME 7919
#define SLICE_DIVISIONS 21
_Static_assert(PRIME - 2 == SLICE_DIVISIONS * SLICES_PER_POINT, "a test is whole slices");

#define STRING(macro) STRING_OF(macro)
#define STRING_OF(text) #text

enum { STEPS_PER_SPIN = 4096, LEAST_LIMIT_NS = 400 };

/*
 * Tries the next divisors and returns the one after them. A zero remainder, which a prime never
 * gives, would end the slice early. In assembly, so that no compiler can change the score.
 */
static inline uint32_t slice(uint32_t divisor)
{
    // clang-format off
#if defined(__x86_64__)
    __asm__ volatile(".rept " STRING(SLICE_DIVISIONS) "\n"
                     "  movl $" STRING(PRIME) ", %%eax\n"
                     "  xorl %%edx, %%edx\n"
                     "  divl %0\n"
                     "  incl %0\n"
                     "  testl %%edx, %%edx\n"
                     "  jz 1f\n"
                     ".endr\n"
                     "1:"
                     : "+r"(divisor) : : "eax", "edx", "cc");
#else
    __asm__ volatile("mov w9, #" STRING(PRIME) "\n"
                     ".rept " STRING(SLICE_DIVISIONS) "\n"
                     "  udiv w10, w9, %w0\n"
                     "  msub w10, w10, %w0, w9\n"
                     "  add %w0, %w0, #1\n"
                     "  cbz w10, 1f\n"
                     ".endr\n"
                     "1:"
                     : "+r"(divisor) : : "x9", "x10");
#endif
    // clang-format on
    return divisor < PRIME ? divisor : 2;
}

/* Some counters move many ticks at a time. */
static uint64_t measure_grain(bool cycle_counter)
{
    uint64_t grain = UINT64_MAX;
    uint64_t last = timebase_read(cycle_counter);
    for (int changes = 0; changes < 4;) {
        uint64_t now = timebase_read(cycle_counter);
        if (now != last) {
            grain = MIN(grain, now - last);
            changes++;
        }
        last = now;
    }
    return grain;
}

void spin_prepare(Spinner *spinner, Timebase timebase)
{
    enum { BATCH = 32 };
    *spinner = (Spinner){.timebase = timebase, .step_ticks = UINT64_MAX, .divisor = 2};
    for (int attempt = 0; attempt < 8; attempt++) {
        uint64_t start = timebase_read(timebase.cycle_counter);
        for (int i = 0; i < BATCH; i++) {
            spinner->divisor = slice(spinner->divisor);
            spinner->last_ticks = timebase_read(timebase.cycle_counter);
        }
        spinner->step_ticks = MIN(spinner->step_ticks, (spinner->last_ticks - start) / BATCH);
    }
    /* Room for a lower clock, a busy sibling thread, and the counter's grain. */
    uint64_t room = 6 * spinner->step_ticks + 2 * measure_grain(timebase.cycle_counter);
    spinner->limit_ticks = MAX(timebase_to_ticks(&timebase, LEAST_LIMIT_NS), room);
}

Spin spin(Spinner *spinner, Slot *slot)
{
    const Timebase timebase = spinner->timebase;
    const uint64_t start = spinner->last_ticks;
    const uint64_t soaked_ns = counter_get(&slot->tally[TALLY_SOAKED_NS]);
    const uint64_t slices = counter_get(&slot->tally[TALLY_SLICES]);
    const uint64_t limit = spinner->limit_ticks;
    uint64_t allowed = 3 * limit; /* The first step also holds the caller's bookkeeping. */
    uint64_t last = start;
    uint32_t divisor = spinner->divisor;
    Spin result = {0};
    while (result.steps < STEPS_PER_SPIN) {
        divisor = slice(divisor);
        uint64_t now = timebase_read(timebase.cycle_counter);
        uint64_t step = now - last;
        last = now;
        if (step > allowed) {
            result.gap_ticks = step;
            break;
        }
        allowed = limit;
        counter_set(&slot->tally[TALLY_SOAKED_NS],
                    soaked_ns + (uint64_t)timebase_to_ns(&timebase, now - start));
        counter_set(&slot->tally[TALLY_SLICES], slices + ++result.steps);
    }
    spinner->last_ticks = last;
    spinner->divisor = divisor;
    return result;
}
