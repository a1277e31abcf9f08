#include "reporter/source/sampler.h"

#include "common/clock.h"
#include "common/segment/gaps.h"
#include "reporter/source/flush.h"

/* The kernel's counters and the slots must be of one moment, to well within a step. A look that
 * takes this much longer than twice the quickest was held up in between. */
#define HELD_UP_NS (KERNEL_STEP_NS / 2)

/* Reading a slot takes a few cache misses. After this long, an interrupt has come between. */
#define SLOT_INTERRUPTED_NS (5 * NS_PER_US)

/* How recent a switch of tasks must be for /proc/schedstat to count as up to date. */
#define FLUSH_FRESH_NS (2 * KERNEL_STEP_NS)

enum { MOST_LOOKS = 8 };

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

/* One pass over the counters. A sample nearly always takes one, and is the last of them. */
typedef struct {
    int64_t start_ns, time_ns, real_ns, monotonic_ns, suspended_ns;
    uint32_t quota_parkings;
    bool held_up, plausible;
    bool burners_live; /* each has run since the zero, so the launcher lives too */
} Look;

/* Fills in each probe's `next`. `look` holds the look before, if any. */
static bool take_look(Sampler *sampler, Look *look, Error *error)
{
    const Look before = *look;
    look->start_ns = now_ns();
    bool fresh = before.time_ns && look->start_ns - before.time_ns < FLUSH_FRESH_NS;
    /* After a flush, only the run times are new, and /proc/stat can be slow to read. */
    bool all = !fresh || before.held_up;
    if (!kernelstat_read(&sampler->kernel, all, error))
        return false;
    int64_t clock_at_ns = look->time_ns = now_ns();
    look->real_ns = clock_ns(CLOCK_REALTIME);
    look->monotonic_ns = clock_ns(CLOCK_MONOTONIC);
    look->suspended_ns = clock_ns(CLOCK_BOOTTIME) - look->monotonic_ns;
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
    int64_t took_ns = now_ns() - look->start_ns;
    if (all)
        sampler->quickest_ns = MIN(sampler->quickest_ns, took_ns);
    look->held_up = took_ns > 2 * sampler->quickest_ns + HELD_UP_NS;
    return true;
}

/* Whether the burners have been kept asleep at any time since the zero. */
static bool is_withheld(const Sampler *sampler, Look *look)
{
    if (sampler->no_burn)
        return true;
    look->quota_parkings = atomic_load(&sampler->segment->data->quota_parkings);
    return look->quota_parkings % 2 || look->quota_parkings != sampler->quota_parkings;
}

/* To the kernel's counters, a burner whose slot we cannot see is a task like any other. */
static void look_for_unseen_burners(Sampler *sampler)
{
    bool any = cpulock_marked(&sampler->locks, MARK_BURNING, 0, CPU_LIMIT - 1);
    bool ours_lives = any && sampler->segment->data && segment_launcher(sampler->segment) >= 0;
    for (Probe *probe = sampler->probes; probe < sampler->probes + sampler->count; probe++) {
        probe->has_unseen_burner =
            any && !(ours_lives && probe->slot != &no_slot) &&
            cpulock_marked(&sampler->locks, MARK_BURNING, probe->cpu, probe->cpu);
        probe->had_unseen_burner |= probe->has_unseen_burner;
    }
}

static void spoil_unseen_burners(Sampler *sampler)
{
    look_for_unseen_burners(sampler);
    for (uint32_t i = 0; i < sampler->count; i++) {
        Probe *probe = &sampler->probes[i];
        if (probe->had_unseen_burner)
            sampler->deltas[i].fault = "the CPU has a burner of another set";
        probe->had_unseen_burner = probe->has_unseen_burner;
    }
}

/* Returns whether a quota could matter. Asking about one adds a tenth to the cost of a sample. */
static bool compute_deltas(Sampler *sampler, Look *look)
{
    Regime regime = {sampler->kernel.idle_source, procstat_accounts_irq(sampler->kernel.stat.text),
                     is_withheld(sampler, look) ||
                         throttle_active(&sampler->throttle, look->time_ns),
                     sampler->kernel.unticked};
    bool suspicious = false;
    look->plausible = true;
    look->burners_live = sampler->time_ns != 0;
    for (uint32_t i = 0; sampler->time_ns && i < sampler->count; i++) {
        Probe *probe = &sampler->probes[i];
        Delta *delta = &sampler->deltas[i];
        look->plausible &= delta_between(&probe->zero, &probe->next, regime, delta);
        delta->longest_gap_ns = gaps_longest_between(probe->slot, probe->zero.tally[TALLY_GAPS],
                                                     probe->next.tally[TALLY_GAPS]);
        look->burners_live &= delta->open_gap_ns == 0 && delta->tally[TALLY_SLICES] > 0;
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

/* Looks until one look is of a single moment, and follows a flush on the CPUs that need it. */
static bool look_until_sound(Sampler *sampler, bool flush_all, Look *look, Error *error)
{
    CpuSet cpus = {0};
    bool lacking = false;
    for (int looks = 0; looks < MOST_LOOKS; looks++) {
        bool flushing = lacking && now_ns() - look->time_ns < FLUSH_FRESH_NS;
        Flush flush = flushing ? flush_start(&cpus) : (Flush){0};
        bool looked = take_look(sampler, look, error);
        if (flushing)
            flush_end(&flush);
        if (!looked)
            return false;
        if (compute_deltas(sampler, look) && throttle_refresh(&sampler->throttle, look->time_ns))
            compute_deltas(sampler, look);
        lacking = lacks_flush(sampler, flush_all, &cpus);
        /* The very first look has none to be compared with, and is believed only if it was quick.
         */
        bool unchecked = looks == 0 && !sampler->time_ns && sampler->quickest_ns > HELD_UP_NS;
        look->held_up |= unchecked;
        if (!lacking && !look->held_up)
            break;
    }
    return true;
}

static bool take(Sampler *sampler, bool flush_all, Error *error)
{
    Look look = {0};
    if (!look_until_sound(sampler, flush_all, &look, error))
        return false;
    const char *fault = NULL;
    if (look.held_up || sampler->zero_spoilt)
        fault = "the reader was held up whenever it tried to sample";
    else if (look.suspended_ns - sampler->suspended_ns > 2 * sampler->quickest_ns + HELD_UP_NS)
        fault = "the machine was suspended";
    for (uint32_t i = 0; i < sampler->count; i++) {
        sampler->probes[i].zero = sampler->probes[i].next;
        if (fault)
            sampler->deltas[i].fault = fault;
    }
    if (sampler->no_burn)
        spoil_unseen_burners(sampler);
    sampler->quota_parkings = look.quota_parkings;
    sampler->zero_spoilt = look.held_up;
    sampler->suspended_ns = look.suspended_ns;
    sampler->elapsed_ns = look.time_ns - sampler->time_ns;
    sampler->time_ns = look.time_ns;
    sampler->real_ns = look.real_ns;
    sampler->monotonic_ns = look.monotonic_ns;
    const SegmentData *data = sampler->segment->data;
    if (look.plausible && look.burners_live && data && atomic_load(&data->magic) == SEGMENT_MAGIC)
        return true;
    return check_set(sampler, error) &&
           (look.plausible ||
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
        look_for_unseen_burners(sampler);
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
