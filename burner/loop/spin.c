#include "burner/loop/spin.h"

#include "burner/loop/cycles.h"
#include "burner/policy/account.h"
#include "common/base.h"

#define PRIME 7919
#define SLICE_DIVISIONS 21
_Static_assert(PRIME - 2 == SLICE_DIVISIONS * SLICES_PER_POINT, "a test is whole slices");

#define STRING(macro) STRING_OF(macro)
#define STRING_OF(text) #text

/* A lower clock and a busy sibling thread can stretch a step by this factor. */
enum { SLOWEST_STEP = 6 };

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

void spin_prepare(Spinner *spinner)
{
    /* Batches short enough to fit between the interrupts of a flood. */
    enum { BATCHES = 64, BATCH = 4 };
    uint64_t shortest = UINT64_MAX;
    uint64_t grain = UINT64_MAX; /* some counters move by more than a step at a time */
    uint32_t divisor = MAX(spinner->divisor, 2);
    for (int batch = 0; batch < BATCHES; batch++) {
        uint64_t start = cycles_read();
        uint64_t last = start;
        for (int i = 0; i < BATCH; i++) {
            divisor = slice(divisor);
            uint64_t now = cycles_read();
            grain = now == last ? grain : MIN(grain, now - last);
            last = now;
        }
        shortest = MIN(shortest, last - start);
    }
    spinner->divisor = divisor;
    spinner->step_cycles = shortest / BATCH;
    uint64_t room = SLOWEST_STEP * spinner->step_cycles + (grain == UINT64_MAX ? 1 : grain);
    spinner->limit_cycles = MAX(rate_to_cycles(&spinner->rate, SHORTEST_GAP_NS), room);
    spinner->spin_cycles = rate_to_cycles(&spinner->rate, SPIN_NS);
}

Spin spin(Spinner *spinner, Slot *slot)
{
    const Spinner fixed = *spinner;
    const uint64_t soaked_before = counter_get(&slot->tally[TALLY_SOAKED_NS]);
    uint64_t slices = counter_get(&slot->tally[TALLY_SLICES]);
    uint64_t last = fixed.last_cycles;
    uint64_t soaked = 0;
    uint32_t divisor = fixed.divisor;
    Spin result = {0};
    while (soaked < fixed.spin_cycles && !result.gap_cycles) {
        divisor = slice(divisor);
        uint64_t now = cycles_read();
        uint64_t step = now - last;
        last = now;
        if (__builtin_expect(step > fixed.limit_cycles, false)) {
            result.gap_cycles = step - fixed.step_cycles;
            step = fixed.step_cycles;
        }
        soaked += step;
        result.soaked_ns = (int64_t)(soaked * fixed.rate.value >> RATE_SHIFT);
        counter_set(&slot->tally[TALLY_SOAKED_NS], soaked_before + (uint64_t)result.soaked_ns);
        counter_set(&slot->tally[TALLY_SLICES], ++slices);
    }
    spinner->last_cycles = last;
    spinner->divisor = divisor;
    return result;
}
