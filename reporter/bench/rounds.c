#include "reporter/bench/rounds.h"

#include "common/segment/attach.h"
#include "reporter/bench/schedule.h"
#include "reporter/output/progress.h"

#include <math.h>

/* Burners that slow a command by more than this are given up; by half of it, beyond doubt. */
#define MOST_SLOWDOWN 0.05
/* For --precision without --max-time. */
#define DEFAULT_MOST_NS (60 * NS_PER_S)

/* A machine's speed can jump by as much by itself, so a slowdown must show in several rounds. */
enum { UNBURNT_ROUNDS_TO_CONFIRM = 3, MOST_UNBURNT_ROUNDS = 4 };

typedef struct {
    Runner *runner;
    SetRequest request;
    int64_t start_ns;
    uint32_t round, unburnt_rounds;
    bool last_unburnt;
    uint64_t runs; /* of each command so far */
    Stopping stopping;
} Rounds;

static int64_t most_ns(const Plan *plan)
{
    return plan->options->max_time_ns ? plan->options->max_time_ns : DEFAULT_MOST_NS;
}

/* After the first background, so that what it leaves behind can be told from that. */
static bool set_up(Runner *runner, Error *error)
{
    if (runner_stopped(runner))
        return true;
    runner->set_up = runner_hook_all(runner, HOOK_SETUP, error);
    return runner->set_up &&
           (!runner->result->plan->options->setup || meter_pass_over(&runner->meter, true, error));
}

static bool warm_up(Runner *runner, Error *error)
{
    const Plan *plan = runner->result->plan;
    uint64_t total = plan->options->warmup * plan->count;
    for (uint64_t i = 0; i < total && !runner_stopped(runner); i++) {
        progress_show("warming up", i, total);
        if (!runner_warm_up(runner, (uint32_t)(i % plan->count), i / plan->count + 1, error))
            return false;
    }
    return true;
}

/* The most that burners have slowed any command: as it seems, or at the least. */
static double worst_slowdown(const Result *result, bool at_least)
{
    double worst = 0;
    for (uint32_t i = 0; i < result->plan->count; i++) {
        Figure slowdown = slowdown_of(&result->outcomes[i].series);
        if (!at_least || slowdown.mean - slowdown.ci95 > MOST_SLOWDOWN / 2)
            worst = fmax(worst, slowdown.mean);
    }
    return worst;
}

/* Only then do the rounds go on beyond those that were asked for. */
static bool awaits_confirmation(const Rounds *rounds)
{
    return (rounds->last_unburnt || rounds->unburnt_rounds < UNBURNT_ROUNDS_TO_CONFIRM) &&
           rounds->round <= 3 * UNBURNT_ROUNDS_TO_CONFIRM + 1 &&
           worst_slowdown(rounds->runner->result, true) > MOST_SLOWDOWN;
}

/* One round early on, between two with burners; more while it looks as if they slow a command. */
static bool wants_unburnt(const Rounds *rounds, uint32_t size)
{
    const Runner *runner = rounds->runner;
    const Result *result = runner->result;
    const Attachment *attachment = runner->meter.attachment;
    bool ours = rounds->request.may_start && !attachment_is_passive(attachment) &&
                atomic_load(&attachment->segment.data->transient) &&
                !segment_has_readers(&attachment->segment) && !runner->executor.phases->marks;
    if (!ours || rounds->last_unburnt ||
        (rounds->runs + size >= result->plan->runs && !awaits_confirmation(rounds)))
        return false;
    if (rounds->unburnt_rounds == 0)
        return rounds->round == (result->plan->runs > 3 ? 2 : 1);
    return rounds->unburnt_rounds < MOST_UNBURNT_ROUNDS &&
           worst_slowdown(result, false) > MOST_SLOWDOWN;
}

static bool attach_again(Rounds *rounds, Error *error)
{
    Meter *meter = &rounds->runner->meter;
    if (!attachment_open(meter->attachment, &rounds->request, error))
        return false;
    meter->attachment->run.traced = meter->observer->tracer;
    return meter_resume(meter, error);
}

static uint32_t batch_size(const Rounds *rounds)
{
    const Result *result = rounds->runner->result;
    const Options *options = result->plan->options;
    bool alone = options->prepare || options->conclude;
    double slowest_s = 0;
    for (uint32_t i = 0; i < result->plan->count && rounds->round > 0; i++) {
        const Series *series = &result->outcomes[i].series;
        const Batch *last = &series->batches[series->count - 1];
        slowest_s = fmax(slowest_s, (last->elapsed_s + last->orphans_s) / last->runs);
        alone |= last->leftover_s > 0; /* or the next run would meet that work */
    }
    return alone ? 1 : schedule_batch(result->plan->runs, rounds->runs, slowest_s);
}

static bool run_round(Rounds *rounds, Error *error)
{
    Runner *runner = rounds->runner;
    const Plan *plan = runner->result->plan;
    Batch shape = {rounds->round, batch_size(rounds)};
    shape.unburnt = wants_unburnt(rounds, shape.runs);
    if (shape.unburnt)
        attachment_close(runner->meter.attachment);
    /* A B B A: none always follows another, and a steady drift cancels. */
    for (uint32_t i = 0; i < plan->count && !runner_stopped(runner); i++) {
        double done =
            ((double)rounds->runs + (double)i * shape.runs / plan->count) / (double)plan->runs;
        if (plan->open_ended)
            done = fmax(done, (double)(now_ns() - rounds->start_ns) / (double)most_ns(plan));
        if (plan_repeats(plan))
            progress_show("running", (uint64_t)(1000 * fmin(done, 1)), 1000);
        if (!runner_batch(runner, rounds->round % 2 ? plan->count - 1 - i : i, &shape, error))
            return false;
    }
    rounds->round++;
    rounds->runs += shape.runs;
    rounds->unburnt_rounds += rounds->last_unburnt = shape.unburnt;
    return !shape.unburnt || runner_stopped(runner) || attach_again(rounds, error);
}

/* The factor by which the widest interval misses --precision. */
static double too_wide(const Runner *runner)
{
    Result *result = runner->result;
    result_judge(result, &runner->meter.roster);
    double most = 0;
    for (uint32_t i = 0; i < result->plan->count; i++) {
        const Estimate *estimate = &result->outcomes[i].estimate;
        Figure cost = result->plan->counts_operations ? estimate->per_operation_s : estimate->cpu_s;
        most =
            fmax(most, cost.ci95 / fabs(cost.mean) / (result->plan->options->precision_pct / 100));
    }
    return most;
}

static bool has_enough(Rounds *rounds)
{
    const Plan *plan = rounds->runner->result->plan;
    if (rounds->runs >= plan->runs)
        return !awaits_confirmation(rounds);
    if (!plan->open_ended || rounds->round < 2)
        return false;
    int64_t spent_ns = now_ns() - rounds->start_ns;
    if (spent_ns + spent_ns / rounds->round > most_ns(plan))
        return true;
    return plan->options->precision_pct > 0 &&
           schedule_checkpoint(&rounds->stopping, rounds->round) &&
           schedule_precise(&rounds->stopping, rounds->round, too_wide(rounds->runner));
}

static bool give_up_burners(Rounds *rounds, double slowdown, Error *error)
{
    Runner *runner = rounds->runner;
    result_restart(runner->result);
    runner->result->slowed_by = slowdown;
    runner->result->coarse = rounds->request.no_burn = true;
    *rounds = (Rounds){runner, rounds->request, rounds->start_ns};
    attachment_close(runner->meter.attachment);
    return attach_again(rounds, error);
}

bool rounds_run(Runner *runner, SetRequest request, Error *error)
{
    Result *result = runner->result;
    if (!runner_time_shell(runner, error) || !meter_begin(&runner->meter, error) ||
        !set_up(runner, error) || !warm_up(runner, error))
        return false;
    Rounds rounds = {runner, request, now_ns()};
    while (!runner_stopped(runner) && !has_enough(&rounds)) {
        if (!run_round(&rounds, error))
            return false;
        bool confirmed = !rounds.last_unburnt && rounds.unburnt_rounds >= UNBURNT_ROUNDS_TO_CONFIRM;
        double slowdown = confirmed && !runner_stopped(runner) ? worst_slowdown(result, true) : 0;
        if (slowdown > MOST_SLOWDOWN && !give_up_burners(&rounds, slowdown, error))
            return false;
    }
    result->imprecise = result->plan->options->precision_pct > 0 && too_wide(runner) > 1;
    return true;
}
