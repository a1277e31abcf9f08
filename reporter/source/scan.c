#include "reporter/source/scan.h"

#include "common/clock.h"
#include "common/segment/gaps.h"
#include "reporter/source/flush.h"

/* Reading a slot takes a few cache misses. After this long, an interrupt has come between. */
#define SLOT_INTERRUPTED_NS (5 * NS_PER_US)

/* How recent a switch of tasks must be for /proc/schedstat to count as up to date. */
#define FLUSH_FRESH_NS (2 * KERNEL_STEP_NS)

enum { MOST_SCANS = 8 };

/* Every slot is in another CPU's cache, and waiting for each in turn would be most of our cost. */
static void prefetch_slot(const Slot *slot)
{
    __builtin_prefetch(&slot->generation);
    __builtin_prefetch(&slot->displacements);
    __builtin_prefetch(&slot->tally[TALLY_COUNT - 1]);
    __builtin_prefetch(&slot->peaks[0]);
    __builtin_prefetch(&slot->peaks[8]);
}

static void copy_slot(const Slot *slot, Snapshot *snapshot)
{
    for (int i = 0; i < TALLY_COUNT; i++)
        snapshot->tally[i] = counter_get(&slot->tally[i]);
    snapshot->generation = counter_get(&slot->generation);
    snapshot->displacements = counter_get(&slot->displacements);
    int64_t heartbeat_ns = (int64_t)(counter_get(&slot->heartbeat_ns) & INT64_MAX >> 1);
    snapshot->time_ns = now_ns();
    snapshot->least_lag_ns = snapshot->lag_ns = snapshot->time_ns - heartbeat_ns;
}

/* Fills in each probe's `next`. `scan` holds the scan before, if any. */
static bool scan_once(Sampler *sampler, Scan *scan, Error *error)
{
    const Scan before = *scan;
    int64_t start_ns = now_ns();
    bool fresh = before.time_ns && start_ns - before.time_ns < FLUSH_FRESH_NS;
    /* After a flush, only the run times are new, and /proc/stat can be slow to read. */
    bool all = !fresh || before.held_up;
    if (!kernelstat_read(&sampler->kernel, all, error))
        return false;
    int64_t clock_at_ns = scan->time_ns = now_ns();
    scan->real_ns = clock_ns(CLOCK_REALTIME);
    scan->monotonic_ns = clock_ns(CLOCK_MONOTONIC);
    scan->suspended_ns = clock_ns(CLOCK_BOOTTIME) - scan->monotonic_ns;
    KernelCursor cursor = kernelstat_cursor(&sampler->kernel);
    for (uint32_t i = 0; i < sampler->count; i++) {
        Probe *probe = &sampler->probes[i];
        prefetch_slot(sampler->probes[MIN(i + 2, sampler->count - 1)].slot);
        CpuTimes kernel = kernelstat_parse(&cursor, probe->cpu);
        bool flushed = fresh && kernel.turns != probe->next.kernel.turns;
        probe->next = (Snapshot){.kernel = kernel, .flushed = flushed};
        copy_slot(probe->slot, &probe->next);
        if (probe->next.time_ns - clock_at_ns > SLOT_INTERRUPTED_NS)
            copy_slot(probe->slot, &probe->next);
        clock_at_ns = probe->next.time_ns;
        if (sampler->no_burn) { /* Burners may come and go. */
            probe->next.generation = 1;
            probe->next.displacements = 0;
        }
    }
    int64_t took_ns = now_ns() - start_ns;
    if (all)
        sampler->quickest_ns = MIN(sampler->quickest_ns, took_ns);
    scan->held_up = took_ns > 2 * sampler->quickest_ns + HELD_UP_NS;
    return true;
}

/* Whether the burners have been kept asleep at any time since the zero. */
static bool is_withheld(const Sampler *sampler, Scan *scan)
{
    if (sampler->no_burn)
        return true;
    scan->quota_parkings = atomic_load(&sampler->segment->data->quota_parkings);
    return scan->quota_parkings % 2 || scan->quota_parkings != sampler->quota_parkings;
}

/* Returns whether a quota could matter. Asking about one adds a tenth to the cost of a sample. */
static bool compute_deltas(Sampler *sampler, Scan *scan)
{
    Regime regime = {sampler->kernel.idle_source, procstat_accounts_irq(sampler->kernel.stat.text),
                     is_withheld(sampler, scan) ||
                         throttle_active(&sampler->throttle, scan->time_ns),
                     sampler->kernel.unticked};
    bool suspicious = false;
    scan->plausible = true;
    scan->burners_live = sampler->time_ns != 0;
    for (uint32_t i = 0; sampler->time_ns && i < sampler->count; i++) {
        Probe *probe = &sampler->probes[i];
        Delta *delta = &sampler->deltas[i];
        scan->plausible &= delta_between(&probe->zero, &probe->next, regime, delta);
        delta->longest_gap_ns = gaps_longest_between(probe->slot, probe->zero.tally[TALLY_GAPS],
                                                     probe->next.tally[TALLY_GAPS]);
        scan->burners_live &= delta->open_gap_ns == 0 && delta->tally[TALLY_SLICES] > 0;
        suspicious |= delta_away_ns(delta) > delta->elapsed_ns / PRECISE_TO_ONE_IN;
    }
    return suspicious;
}

/* Adds the CPUs that need a flush to `cpus`. True if any of those lacks one. */
static bool lacks_flush(const Sampler *sampler, bool everywhere, CpuSet *cpus)
{
    bool lacking = false;
    for (uint32_t i = 0; sampler->kernel.idle_source == IDLE_FROM_SWITCHES && i < sampler->count;
         i++) {
        const Probe *probe = &sampler->probes[i];
        if (everywhere || sampler->deltas[i].wants_flush)
            cpus_add(cpus, probe->cpu);
        lacking |= cpus_has(cpus, probe->cpu) && !probe->next.flushed;
    }
    return lacking;
}

/* Scans until one scan is of a single moment, and follows a flush on the CPUs that need it. */
bool scan_counters(Sampler *sampler, bool flush_all, Scan *scan, Error *error)
{
    CpuSet cpus = {0};
    bool lacking = false;
    for (int scans = 0; scans < MOST_SCANS; scans++) {
        bool flushing = lacking && now_ns() - scan->time_ns < FLUSH_FRESH_NS;
        Flush flush = flushing ? flush_start(&cpus) : (Flush){0};
        bool scanned = scan_once(sampler, scan, error);
        if (flushing)
            flush_end(&flush);
        if (!scanned)
            return false;
        if (compute_deltas(sampler, scan) && throttle_refresh(&sampler->throttle, scan->time_ns))
            compute_deltas(sampler, scan);
        lacking = lacks_flush(sampler, flush_all, &cpus);
        /* The very first scan has none to be compared with, so only a quick one is believed. */
        bool unchecked = scans == 0 && !sampler->time_ns && sampler->quickest_ns > HELD_UP_NS;
        scan->held_up |= unchecked;
        if (!lacking && !scan->held_up)
            break;
    }
    return true;
}
