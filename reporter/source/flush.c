#include "reporter/source/flush.h"

#include "common/base.h"
#include "common/clock.h"

/* Longer than a time slice. */
#define PATIENCE_NS (8 * NS_PER_MS)

enum { STACK_SIZE = 256 << 10 };

static void *arrive(void *cpu)
{
    cpus_pin(0, (uint32_t)(uintptr_t)cpu);
    return NULL;
}

static bool send_one(pthread_t *thread, uint32_t cpu)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the argument is only a number
    bool sent = pthread_create(thread, &attributes, arrive, (void *)(uintptr_t)cpu) == 0;
    pthread_attr_destroy(&attributes);
    return sent;
}

Flush flush_start(const CpuSet *cpus)
{
    Flush late = {must(calloc(cpus_count(cpus), sizeof *late.threads))};
    struct timespec deadline = to_timespec(clock_ns(CLOCK_REALTIME) + PATIENCE_NS);
    uint32_t sent = 0;
    for (uint32_t cpu = 0; cpu < CPU_LIMIT; cpu++)
        sent += cpus_has(cpus, cpu) && send_one(&late.threads[sent], cpu);
    for (uint32_t i = 0; i < sent; i++)
        if (pthread_timedjoin_np(late.threads[i], NULL, &deadline) != 0)
            late.threads[late.count++] = late.threads[i];
    return late;
}

void flush_end(Flush *flush)
{
    /* A real-time task could keep them waiting for ever, but it is not where we are running. */
    CpuSet here = {0};
    cpus_add(&here, (uint32_t)sched_getcpu());
    CpuSet own = cpus_allowed();
    for (uint32_t i = 0; i < flush->count; i++) {
        /* One that has not yet run will still pin itself, so keep calling it back. */
        struct timespec soon;
        do {
            pthread_setaffinity_np(flush->threads[i], sizeof here, (const cpu_set_t *)&here);
            soon = to_timespec(clock_ns(CLOCK_REALTIME) + NS_PER_MS);
        } while (pthread_timedjoin_np(flush->threads[i], NULL, &soon) == ETIMEDOUT);
    }
    /* glibc applies the mask of a thread that has just ended to the caller. */
    if (flush->count > 0)
        cpus_confine(0, &own);
    free(flush->threads);
}
