#include "reporter/source/sampler.h"

#include "common/clock.h"
#include "reporter/source/scan.h"
#include "reporter/source/unseen.h"

static const Slot no_slot;

bool sampler_open(Sampler *sampler, const Segment *segment, const CpuSet *cpus, bool no_burn,
                  Error *error)
{
    *sampler = (Sampler){.segment = segment,
                         .no_burn = no_burn,
                         .locks = no_burn ? cpulock_open() : CPU_LOCKS_CLOSED,
                         .throttle = no_burn ? (Throttle){.levels = 0} : throttle_open(segment),
                         .quickest_ns = INT64_MAX};
    sampler->probes = must(calloc(cpus_count(cpus), sizeof *sampler->probes));
    sampler->deltas = must(calloc(cpus_count(cpus), sizeof *sampler->deltas));
    sampler->sums = must(calloc(cpus_count(cpus), sizeof *sampler->sums));
    for (uint32_t cpu = 0, index = 0; cpu < CPU_LIMIT; cpu++) {
        const Slot *slot =
            cpus_has(&segment->cpus, cpu) ? &segment->data->slots[index++] : &no_slot;
        if (cpus_has(cpus, cpu))
            sampler->probes[sampler->count++] = (Probe){slot, cpu};
    }
    return kernelstat_open(&sampler->kernel, error);
}

void sampler_close(Sampler *sampler)
{
    kernelstat_close(&sampler->kernel);
    throttle_close(&sampler->throttle);
    if (sampler->no_burn)
        cpulock_close(&sampler->locks);
    free(sampler->probes);
    free(sampler->deltas);
    free(sampler->sums);
    *sampler = (Sampler){0};
}

/* Fails unless the set still runs and its segment is whole. */
static bool check_set(const Sampler *sampler, Error *error)
{
    const Segment *segment = sampler->segment;
    if (sampler->no_burn)
        return true;
    bool launcher_lives = segment_launcher(segment) >= 0;
    bool ready = atomic_load(&segment->data->ready);
    /* Damage explains the rest, but a set that has ended is expected to lose its file. */
    if (atomic_load(&segment->data->magic) == SEGMENT_MAGIC && !(ready && launcher_lives))
        return fail(error, "the burners of set '%s' are gone: %s", segment->name,
                    ready ? "its launcher died" : "it has stopped");
    return segment_intact(segment, error);
}

static bool take(Sampler *sampler, bool flush_all, Error *error)
{
    Scan scan = {0};
    if (!scan_counters(sampler, flush_all, &scan, error))
        return false;
    const char *fault = NULL;
    if (scan.held_up || sampler->zero_spoilt)
        fault = "the reader was held up whenever it tried to sample";
    else if (scan.suspended_ns - sampler->suspended_ns > 2 * sampler->quickest_ns + HELD_UP_NS)
        fault = "the machine was suspended";
    for (uint32_t i = 0; i < sampler->count; i++) {
        sampler->probes[i].zero = sampler->probes[i].next;
        if (fault)
            sampler->deltas[i].fault = fault;
    }
    if (sampler->no_burn)
        unseen_spoil(sampler);
    sampler->quota_parkings = scan.quota_parkings;
    sampler->zero_spoilt = scan.held_up;
    sampler->suspended_ns = scan.suspended_ns;
    sampler->elapsed_ns = scan.time_ns - sampler->time_ns;
    sampler->time_ns = scan.time_ns;
    sampler->real_ns = scan.real_ns;
    sampler->monotonic_ns = scan.monotonic_ns;
    const SegmentData *data = sampler->segment->data;
    if (scan.plausible && scan.burners_live && data && atomic_load(&data->magic) == SEGMENT_MAGIC)
        return true;
    return check_set(sampler, error) &&
           (scan.plausible ||
            fail(error, "the segment of set '%s' was corrupted: its counters jumped",
                 sampler->segment->name));
}

void sampler_clear_sums(Sampler *sampler)
{
    memset(sampler->sums, 0, sampler->count * sizeof *sampler->sums);
    sampler->sum_elapsed_ns = 0;
}

bool sampler_begin(Sampler *sampler, int64_t interval_ns, Pacer *pacer, Error *error)
{
    /* It takes the kernel's idle count a step or two to show that a burner is being held back. */
    bool brief = interval_ns < SHORTEST_KERNEL_SPAN_NS;
    if (brief && !take(sampler, false, error))
        return false;
    if (brief)
        sleep_ns(2 * KERNEL_STEP_NS);
    sampler_clear_sums(sampler);
    bool taken = take(sampler, !brief, error);
    *pacer = pacer_start(interval_ns);
    return taken;
}

bool sampler_take(Sampler *sampler, Error *error)
{
    if (!take(sampler, false, error))
        return false;
    for (uint32_t i = 0; i < sampler->count; i++)
        delta_add(&sampler->sums[i], &sampler->deltas[i]);
    sampler->sum_elapsed_ns += sampler->elapsed_ns;
    return true;
}

Next sampler_wait(Sampler *sampler, Pacer *pacer, Wake *wake, Error *error)
{
    Next step = pacer_wait(pacer, wake);
    if (step == NEXT_WOKEN && sampler->no_burn)
        unseen_check(sampler);
    bool sound = step == NEXT_STOPPED ||
                 (step == NEXT_READY ? sampler_take(sampler, error) : check_set(sampler, error));
    return sound ? step : NEXT_FAILED;
}

Next sampler_next(Sampler *sampler, Pacer *pacer, Error *error)
{
    Next step = NEXT_WOKEN;
    while (step == NEXT_WOKEN)
        step = sampler_wait(sampler, pacer, &(Wake){0}, error);
    return step;
}
