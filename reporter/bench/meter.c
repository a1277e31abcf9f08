#include "reporter/bench/meter.h"

#include <math.h>

/* An exit frees memory and closes files in the next tick or so. */
#define TAIL_NS (3 * NS_PER_MS)
/* The shortest stretch: two or three ticks with burners, five steps of /proc/stat without. */
#define PIECE_NS (8 * NS_PER_MS)
#define COARSE_PIECE_NS (5 * KERNEL_STEP_NS)
#define FIRST_BACKGROUND_NS (100 * NS_PER_MS)
#define LONGEST_BACKGROUND_NS (5 * NS_PER_S)
/* Work that was left behind may pause, as for a disk. It is over after a quiet of a fifth of its
 * length, within these. */
#define LEAST_QUIET_NS (30 * NS_PER_MS)
#define MOST_QUIET_NS (500 * NS_PER_MS)

/* In CPUs. Any background would meet a process that uses more. */
#define MOST_HABIT 0.01

enum { PIECES_IN_BACKGROUND = 6, MOST_EXTENSIONS = 20 };

void meter_open(Meter *meter, Attachment *attachment, Observer *observer, Executor *executor)
{
    *meter = (Meter){attachment, observer, executor, .roster = roster_open()};
    meter->roster.complete = observer->tracer;
    observer->followers[FOLLOWER_INTERVAL] = &meter->usages;
}

void meter_close(Meter *meter)
{
    usages_clear(&meter->usages);
}

static int64_t piece_ns(const Meter *meter)
{
    return attachment_is_passive(meter->attachment) && !meter->observer->tracer ? COARSE_PIECE_NS
                                                                                : PIECE_NS;
}

static void note_fault(Meter *meter, uint32_t cpu, const char *reason)
{
    error_set(&meter->fault, 0, "on CPU %u, %s", cpu, reason);
}

/* Without burners, the tracer knows all that the kernel's counters do, and more finely. */
static bool by_tracer_alone(const Meter *meter)
{
    return meter->observer->tracer && attachment_is_passive(meter->attachment);
}

/* Samples, and makes rows of all since the last cut. Gives one that lacks a reading, if any does.
 */
static bool sample(Meter *meter, Row *rows, const Row **lacking, Error *error)
{
    Sampler *sampler = &meter->attachment->sampler;
    if (!sampler_take(sampler, error))
        return false;
    observer_collect(meter->observer);
    *lacking = NULL;
    for (uint32_t i = 0; i < sampler->count; i++)
        sampler->sums[i].idle_handlers_ns = 0;
    usages_on_idle(&meter->usages, &meter->attachment->run, sampler->sums);
    for (uint32_t i = 0; i < sampler->count; i++) {
        uint32_t cpu = sampler->probes[i].cpu;
        if (sampler->deltas[i].fault)
            note_fault(meter, cpu, sampler->deltas[i].fault);
        const Delta *sum = &sampler->sums[i];
        double span_s = to_seconds(sum->elapsed_ns - sum->kernel_ns[KERNEL_STEAL]);
        rows[i] = by_tracer_alone(meter) ? (Row){(int)cpu, STATE_OK, .span_s = span_s}
                                         : row_compute((int)cpu, sum, &(Baseline){0}, false);
        if (rows[i].state == STATE_NONE && !sum->fault)
            *lacking = &rows[i];
    }
    return true;
}

/* Also fills in the stretch's steal and doubt. */
static double total_s(Meter *meter, const Row *rows, Stretch *stretch)
{
    const Sampler *sampler = &meter->attachment->sampler;
    double lost_s = 0;
    double coarse = 0;
    for (uint32_t i = 0; i < sampler->count; i++) {
        meter->tick_cost_ns += sampler->sums[i].tally[TALLY_TICK_COST_NS];
        meter->tick_span_ns += sampler->sums[i].tally[TALLY_TICK_SPAN_NS];
        if (rows[i].state == STATE_NONE)
            continue;
        lost_s += rows[i].value[COLUMN_UTIL] / 100 * rows[i].span_s;
        stretch->steal_s += to_seconds(sampler->sums[i].elapsed_ns) - rows[i].span_s;
        coarse += rows[i].state == STATE_COARSE;
    }
    stretch->rest_doubt_s = 2 * to_seconds(KERNEL_STEP_NS) * sqrt(coarse);
    return lost_s;
}

/*
 * A background holds the ticks of every CPU, also of those that the command will fill; but there
 * they are part of its cost, as `time` has it. Adding their share of what is lost puts them back.
 */
static double ticks_within_s(const Meter *meter, double lost_s)
{
    return lost_s * (double)meter->tick_cost_ns /
           (double)MAX(meter->tick_span_ns - meter->tick_cost_ns, 1);
}

/* A daemon that works in a burst every second or so may never meet a background. */
static double habit_of(pid_t pid)
{
    AUTO_FREE char *directory = text_format("/proc/%d", pid);
    TaskStat stat;
    if (!task_read_stat(directory, &stat))
        return 0;
    double share = (double)task_cpu_ns(pid) / (double)(clock_ns(CLOCK_BOOTTIME) - stat.started_ns);
    return share > 0 && share < MOST_HABIT ? share : 0;
}

static uint32_t place_of(Meter *meter, const WhoRow *row, double span_s)
{
    uint32_t known = meter->roster.count;
    uint32_t place = roster_place(&meter->roster, row, span_s, meter->background.pieces == 0);
    if (place == known && row->pid)
        meter->roster.habit[place] = habit_of(row->pid);
    return place;
}

static void divide(Meter *meter, const Row *rows, Stretch *stretch)
{
    const Run *run = &meter->attachment->run;
    double rest_s = total_s(meter, rows, stretch);
    CLEANUP(who_free) WhoList list = {0};
    usages_name(&meter->usages, WHO_BY_PROCESS, run->traced, rows, run->count, &list);
    double ticks_s = ticks_within_s(meter, rest_s);
    who_add_other(&list, run->traced ? WHO_ENTRY : WHO_INTERRUPTS, ticks_s);
    rest_s += ticks_s;
    who_fold(&list, WHO_ROW_LIMIT, 0);
    for (uint32_t i = 0; i < list.count; i++) {
        const WhoRow *row = &list.rows[i];
        /* /proc has the command's time in steps of 10 ms; its own rusage is better. */
        if ((row->own && !run->traced) ||
            (row->kind == WHO_OTHER &&
             (by_tracer_alone(meter) ? strcmp(row->name, WHO_REST) != 0
                                     : strcmp(row->name, WHO_FLOOR) == 0)))
            continue;
        rest_s -= row->seconds;
        if (row->own)
            stretch->own_s += row->seconds;
        else if (row->pid == getpid())
            stretch->used_s[NAME_DTOP] += row->seconds;
        else
            stretch->used_s[place_of(meter, row, stretch->span_s)] += row->seconds;
    }
    if (!by_tracer_alone(meter))
        stretch->used_s[NAME_REST] += rest_s;
}

/* Ends the present stretch after `wait_ns` more; later, if it is too short to have a reading. */
static bool cut(Meter *meter, int64_t wait_ns, Stretch *stretch, Error *error)
{
    Sampler *sampler = &meter->attachment->sampler;
    AUTO_FREE Row *rows = must(calloc(sampler->count, sizeof *rows));
    const Row *lacking = NULL;
    if (!executor_pause(meter->executor, wait_ns, error) || !sample(meter, rows, &lacking, error))
        return false;
    for (int i = 0; lacking && i < MOST_EXTENSIONS; i++) {
        sleep_ns(MAX(COARSE_PIECE_NS - sampler->sum_elapsed_ns, KERNEL_STEP_NS));
        if (!sample(meter, rows, &lacking, error))
            return false;
    }
    if (lacking)
        note_fault(meter, (uint32_t)lacking->cpu, lacking->reason);

    *stretch = (Stretch){to_seconds(sampler->sum_elapsed_ns)};
    divide(meter, rows, stretch);
    usages_clear(&meter->usages);
    sampler_clear_sums(sampler);
    return true;
}

/* Adds to `background` until it is this long. */
static bool lengthen(Meter *meter, Background *background, int64_t length_ns, Error *error)
{
    int64_t each_ns = MAX(length_ns / PIECES_IN_BACKGROUND, piece_ns(meter));
    while (background->pieces == 0 ||
           (background->sum.span_s < to_seconds(length_ns - each_ns / 2) &&
            !meter->executor->signal)) {
        Stretch piece;
        if (!cut(meter, each_ns, &piece, error))
            return false;
        background_add(background, &piece);
        roster_learn(&meter->roster, &piece);
    }
    meter->background = *background;
    return true;
}

static bool set_zero(Meter *meter, Error *error)
{
    observer_collect(meter->observer);
    if (!sampler_begin(&meter->attachment->sampler, NS_PER_S, &(Pacer){0}, error))
        return false;
    observer_collect(meter->observer);
    usages_clear(&meter->usages);
    return true;
}

bool meter_begin(Meter *meter, Error *error)
{
    return set_zero(meter, error) && lengthen(meter, &(Background){0}, FIRST_BACKGROUND_NS, error);
}

bool meter_resume(Meter *meter, Error *error)
{
    return set_zero(meter, error) && meter_pass_over(meter, false, error);
}

static bool is_quiet_enough(const Background *quiet, double leftover_s)
{
    double wanted_s =
        fmin(fmax(leftover_s / 5, to_seconds(LEAST_QUIET_NS)), to_seconds(MOST_QUIET_NS));
    return quiet->pieces > 0 && (leftover_s == 0 || quiet->sum.span_s >= wanted_s);
}

static void name_leftover(const Meter *meter, int name, Error *running)
{
    error_set(running, 0, "%s",
              name == NAME_REST ? "work without a name" : meter->roster.rows[name].name);
}

bool meter_settle(Meter *meter, double share, Stretch *during, Error *running, Error *error)
{
    meter->leftover_s = 0;
    if (!cut(meter, TAIL_NS, during, error))
        return false;
    Background quiet = {0};
    int latest = -1;
    while (!is_quiet_enough(&quiet, meter->leftover_s) && !*running->text &&
           !meter->executor->signal) {
        Stretch piece;
        int64_t length_ns =
            MAX((int64_t)(fmin(meter->leftover_s, 1) * 0.05 * NS_PER_S), piece_ns(meter));
        if (!cut(meter, length_ns, &piece, error))
            return false;
        /* What begins only now is the background's, unless other work has led up to it. */
        int name = roster_find_leftover(&meter->roster, &piece, latest < 0 ? during : NULL);
        background_add(&quiet, &piece);
        if (name < 0)
            continue;
        latest = name;
        stretch_add(during, &quiet.sum);
        meter->leftover_s += quiet.sum.span_s;
        quiet = (Background){0};
        if (meter->leftover_s >= to_seconds(meter->executor->plan->options->settle_ns)) {
            name_leftover(meter, name, running);
            roster_accept(&meter->roster, &piece);
        }
    }
    if (meter->executor->signal && latest >= 0)
        name_leftover(meter, latest, running);
    if (*running->text || meter->executor->signal)
        return true;
    roster_learn(&meter->roster, &quiet.sum);
    double length_s = fmin(share * during->span_s, to_seconds(LONGEST_BACKGROUND_NS));
    return lengthen(meter, &quiet, (int64_t)(length_s * NS_PER_S), error);
}

bool meter_pass_over(Meter *meter, bool thoroughly, Error *error)
{
    Error running = {""};
    if (!meter_settle(meter, 0, &(Stretch){0}, &running, error))
        return false;
    return !(thoroughly || *running.text) ||
           lengthen(meter, &(Background){0}, thoroughly ? FIRST_BACKGROUND_NS : 0, error);
}
