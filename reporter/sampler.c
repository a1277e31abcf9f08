#include "reporter/sampler.h"

#include "common/clock.h"
#include "common/gaps.h"
#include "reporter/witness.h"

/* How recent a switch of tasks must be for the run times to count as up to date. */
#define WITNESS_FRESH_NS (2 * KERNEL_STEP_NS)

enum { ATTEMPTS = 4 };

bool sampler_open(Sampler *sampler, const Segment *segment, const CpuSet *cpus, Error *error)
{
    *sampler = (Sampler){.segment = segment, .throttle = throttle_open(segment)};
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
    throttle_close(&sampler->throttle);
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

/* One pass over the counters. A sample can take several, and is the last of them. */
typedef struct {
    int64_t time_ns, end_ns, real_ns, suspended_ns;
    bool plausible;
} Look;

/* Fills in each probe's `next` and the deltas up to it. `look` holds the look before, if any. */
static bool try_look(Sampler *sampler, Look *look, Error *error)
{
    int64_t previous_ns = look->time_ns;
    KernelCursor cursor;
    if (!read_kernel(sampler, &cursor, &look->time_ns, error))
        return false;
    bool fresh = previous_ns && look->time_ns - previous_ns < WITNESS_FRESH_NS;
    look->real_ns = clock_ns(CLOCK_REALTIME);
    look->plausible = true;
    bool throttled = throttle_active(&sampler->throttle, look->time_ns);
    int64_t clock_at_ns = look->time_ns;
    for (uint32_t i = 0; i < sampler->count; i++) {
        Probe *probe = &sampler->probes[i];
        prefetch_slot(sampler->probes[MIN(i + 2, sampler->count - 1)].slot);
        KernelCpu kernel = kernelstat_parse(&cursor, probe->cpu);
        bool witnessed = fresh && kernel.turns != probe->next.kernel.turns;
        probe->next = (Mark){.kernel = kernel, .witnessed = witnessed, .throttled = throttled};
        read_slot(probe->slot, &probe->next, &clock_at_ns);
        if (sampler->time_ns) {
            look->plausible &= delta_between(&probe->mark, &probe->next, &sampler->deltas[i]);
            sampler->deltas[i].longest_gap_ns =
                gaps_longest_since(probe->slot, probe->mark.tally[TALLY_GAPS]);
        }
    }
    look->end_ns = clock_at_ns;
    look->suspended_ns = time_suspended_ns();
    return true;
}

/* If we are held up between the kernel's counters and the slots, the two do not match. */
static bool take_look(Sampler *sampler, Look *look, Error *error)
{
    int64_t allowed_ns = KERNEL_STEP_NS / 4 + sampler->count * NS_PER_US;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (!try_look(sampler, look, error))
            return false;
        if (look->end_ns - look->time_ns < allowed_ns)
            break;
    }
    return true;
}

/* A quota can matter only where a burner has lost time, and asking about it costs some. */
static bool look_for_quota(Sampler *sampler, Look *look, Error *error)
{
    bool lost = false;
    for (const Delta *delta = sampler->deltas; delta < sampler->deltas + sampler->count; delta++)
        lost |= delta_away_ns(delta) > delta->elapsed_ns / 300;
    return !lost || !throttle_refresh(&sampler->throttle, look->time_ns) ||
           take_look(sampler, look, error);
}

/* Looks again just after witnesses, on every CPU or on those whose delta asks for one. */
static bool look_after_witnesses(Sampler *sampler, bool everywhere, Look *look, Error *error)
{
    CpuSet cpus = {0};
    for (uint32_t i = 0; i < sampler->count; i++)
        if (everywhere || sampler->deltas[i].wants_witness)
            cpus_add(&cpus, sampler->probes[i].cpu);
    bool lacking = cpus_count(&cpus) > 0;
    for (int attempt = 0; lacking && attempt < ATTEMPTS; attempt++) {
        if (attempt > 0 && !take_look(sampler, look, error))
            return false;
        Witnesses late = witnesses_send(&cpus);
        bool looked = take_look(sampler, look, error);
        witnesses_recall(&late);
        if (!looked)
            return false;
        lacking = false;
        for (const Probe *probe = sampler->probes; probe < sampler->probes + sampler->count;
             probe++)
            lacking |= cpus_has(&cpus, probe->cpu) && !probe->next.witnessed;
    }
    return true;
}

static bool take(Sampler *sampler, bool witness_all, Error *error)
{
    Look look = {0};
    if (!take_look(sampler, &look, error) || !look_for_quota(sampler, &look, error) ||
        (sampler->kernel.idle_source == IDLE_FROM_SWITCHES &&
         !look_after_witnesses(sampler, witness_all, &look, error)))
        return false;
    bool suspended = look.suspended_ns - sampler->suspended_ns > 2 * NS_PER_MS;
    for (uint32_t i = 0; i < sampler->count; i++) {
        sampler->probes[i].mark = sampler->probes[i].next;
        if (suspended)
            sampler->deltas[i].fault = "the machine was suspended";
    }
    sampler->suspended_ns = look.suspended_ns;
    sampler->elapsed_ns = look.time_ns - sampler->time_ns;
    sampler->time_ns = look.time_ns;
    sampler->real_ns = look.real_ns;
    return sampler_check(sampler, error) &&
           (look.plausible ||
            fail(error, "the segment of set '%s' was corrupted: its counters jumped",
                 sampler->segment->name));
}

bool sampler_zero(Sampler *sampler, int64_t interval_ns, Error *error)
{
    if (interval_ns >= SHORTEST_KERNEL_SPAN_NS)
        return take(sampler, true, error);
    /* It takes the kernel's idle count a step or two to show that a burner is being held back. */
    if (!sampler_take(sampler, error))
        return false;
    sleep_ns(2 * KERNEL_STEP_NS);
    return sampler_take(sampler, error);
}

bool sampler_take(Sampler *sampler, Error *error)
{
    return take(sampler, false, error);
}
