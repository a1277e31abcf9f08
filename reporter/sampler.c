#include "reporter/sampler.h"

#include "common/clock.h"
#include "common/gaps.h"

enum { ATTEMPTS = 4 };

bool sampler_open(Sampler *sampler, const Segment *segment, const CpuSet *cpus, Error *error)
{
    *sampler = (Sampler){.segment = segment};
    sampler->probes = must(calloc(cpus_count(cpus), sizeof *sampler->probes));
    sampler->deltas = must(calloc(cpus_count(cpus), sizeof *sampler->deltas));
    for (uint32_t cpu = 0, index = 0; cpu < CPU_LIMIT; cpu++) {
        if (!cpus_has(&segment->cpus, cpu))
            continue;
        if (cpus_has(cpus, cpu))
            sampler->probes[sampler->count++] = (Probe){&segment->data->slots[index], cpu};
        index++;
    }
    return kernelstat_open(&sampler->kernel, error);
}

void sampler_close(Sampler *sampler)
{
    if (sampler->probes)
        kernelstat_close(&sampler->kernel);
    free(sampler->probes);
    free(sampler->deltas);
    *sampler = (Sampler){0};
}

bool sampler_check(const Sampler *sampler, Error *error)
{
    const Segment *segment = sampler->segment;
    bool launcher_lives = segment_launcher(segment) >= 0;
    bool ready = atomic_load(&segment->data->ready);
    /* Damage explains the rest, but a set that has ended is expected to lose its file. */
    if (atomic_load(&segment->data->magic) == SEGMENT_MAGIC && !(ready && launcher_lives))
        return fail(error, "the burners of set '%s' are gone: %s", segment->name,
                    ready ? "its launcher died" : "it has stopped");
    return segment_intact(segment, error);
}

/* Every slot is in another CPU's cache, and waiting for each in turn would be most of our cost. */
static void prefetch_slot(const Slot *slot)
{
    __builtin_prefetch(&slot->lives);
    __builtin_prefetch(&slot->absences);
    __builtin_prefetch(&slot->peaks[0]);
    __builtin_prefetch(&slot->peaks[8]);
}

/* Each slot gets a time of its own, and another try if we were held up between the two. */
static void read_slot(const Slot *slot, Mark *mark, int64_t *clock_at_ns)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        int64_t before_ns = *clock_at_ns;
        for (int i = 0; i < TALLY_COUNT; i++)
            mark->tally[i] = counter_get(&slot->tally[i]);
        mark->lives = counter_get(&slot->lives);
        mark->absences = counter_get(&slot->absences);
        mark->time_ns = *clock_at_ns = now_ns();
        if (mark->time_ns - before_ns < 5 * NS_PER_US)
            return;
    }
}

static int64_t time_suspended_ns(void)
{
    int64_t before_ns = 0;
    int64_t difference_ns = 0;
    do {
        before_ns = clock_ns(CLOCK_MONOTONIC);
        difference_ns = clock_ns(CLOCK_BOOTTIME) - before_ns;
    } while (clock_ns(CLOCK_MONOTONIC) - before_ns > NS_PER_MS);
    return difference_ns;
}

/* Leaves the time just after the read, and tries again if we were stopped in between. */
static bool read_kernel(Sampler *sampler, KernelCursor *cursor, int64_t *time_ns, Error *error)
{
    *time_ns = now_ns();
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        int64_t before_ns = *time_ns;
        if (!kernelstat_read(&sampler->kernel, cursor, error))
            return false;
        *time_ns = now_ns();
        if (*time_ns - before_ns < KERNEL_STEP_NS / 2)
            break;
    }
    return true;
}

bool sampler_take(Sampler *sampler, Error *error)
{
    int64_t start_ns = 0;
    KernelCursor cursor;
    if (!read_kernel(sampler, &cursor, &start_ns, error))
        return false;
    bool first = sampler->time_ns == 0;
    bool plausible = true;
    int64_t clock_at_ns = start_ns;
    for (uint32_t i = 0; i < sampler->count; i++) {
        Probe *probe = &sampler->probes[i];
        prefetch_slot(sampler->probes[MIN(i + 2, sampler->count - 1)].slot);
        Mark now = {.kernel = kernelstat_parse(&cursor, probe->cpu)};
        read_slot(probe->slot, &now, &clock_at_ns);
        if (!first) {
            plausible &= delta_between(&probe->mark, &now, &sampler->deltas[i]);
            sampler->deltas[i].longest_gap_ns =
                gaps_longest_since(probe->slot, probe->mark.tally[TALLY_GAPS]);
        }
        probe->mark = now;
    }
    int64_t suspended_ns = time_suspended_ns();
    if (!first && suspended_ns - sampler->suspended_ns > 2 * NS_PER_MS)
        for (uint32_t i = 0; i < sampler->count; i++)
            sampler->deltas[i].fault = "the machine was suspended";
    sampler->suspended_ns = suspended_ns;
    sampler->elapsed_ns = start_ns - sampler->time_ns;
    sampler->time_ns = start_ns;
    return sampler_check(sampler, error) &&
           (plausible || fail(error, "the segment of set '%s' was corrupted: its counters jumped",
                              sampler->segment->name));
}
