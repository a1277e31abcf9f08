#include "reporter/who/names.h"

#include "reporter/who/traced.h"

#include <string.h>

static const struct {
    int32_t vector; /* x86's */
    const char *label, *name;
} vectors[] = {
    {TRACED_TIMER_VECTOR, "LOC", "timer"},
    {0xfd, "RES", "reschedule"},
    {0xfb, "CAL", "function call"},
    {0xfc, NULL, "function call"}, /* to several CPUs; CAL counts it too */
    {0xf6, "IWI", "irq work"},
    {0xf7, "PLT", "platform"},
};

const char *name_of_vector(int32_t vector)
{
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        if (vectors[i].vector == vector)
            return vectors[i].name;
    return NULL;
}

const char *name_of_interrupt_row(const char *label)
{
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        if (vectors[i].label && strcmp(vectors[i].label, label) == 0)
            return vectors[i].name;
    return NULL;
}

const char *name_of_softirq(int32_t number)
{
    static const char *const names[] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                        "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    return (uint32_t)number < COUNT_OF(names) ? names[number] : NULL;
}
