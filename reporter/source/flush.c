#include "reporter/source/flush.h"

#include "common/base.h"
#include "common/clock.h"

/* Longer than a time slice. */
#define PATIENCE_NS (8 * NS_PER_MS)

enum { STACK_SIZE = 256 << 10 };

static void *arrive(void *nothing)
{
    return nothing;
}

static bool send_one(pthread_t *thread, uint32_t cpu)
{
    CpuSet target = {0};
    cpus_add(&target, cpu);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setaffinity_np(&attributes, sizeof target, (const cpu_set_t *)&target);
    bool sent = pthread_create(thread, &attributes, arrive, NULL) == 0;
    pthread_attr_destroy(&attributes);
    return sent;
}

Flush flush_start(const CpuSet *cpus)
{
    Flush late = {must(calloc(cpus_count(cpus), sizeof *late.threads))};
    struct timespec deadline = to_timespec(clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS);
    uint32_t sent = 0;
    for (uint32_t cpu = 0; cpu < CPU_LIMIT; cpu++)
        sent += cpus_has(cpus, cpu) && send_one(&late.threads[sent], cpu);
    for (uint32_t i = 0; i < sent; i++)
        if (pthread_clockjoin_np(late.threads[i], NULL, CLOCK_MONOTONIC, &deadline) != 0)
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
        pthread_setaffinity_np(flush->threads[i], sizeof here, (const cpu_set_t *)&here);
        pthread_join(flush->threads[i], NULL);
    }
    /* glibc applies the mask of a thread that has just ended to the caller. */
    if (flush->count > 0)
        cpus_confine(0, &own);
    free(flush->threads);
}
