#include "reporter/cli/selftest.h"

#include "common/clock.h"
#include "common/json.h"
#include "reporter/cli/harm.h"
#include "reporter/cli/load.h"
#include "reporter/cli/speed.h"
#include "reporter/model/stats.h"

#include <math.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define TRIAL_NS (800 * NS_PER_MS)
#define LEAD_IN_NS (100 * NS_PER_MS)
#define ERROR_LIMIT_PCT 1.5
#define COARSE_ERROR_LIMIT_PCT 3.0
#define STORM_ERROR_LIMIT_PCT 5.0 /* its truth is a speed, which varies by itself */
#define STORM_STEAL_LIMIT_PCT 2.5
#define SLOWDOWN_LIMIT_PCT 1.0

/* A trial that fails may be run again, in case other work fell into it; within 15 s in all. */
enum { RETRIES = 2, STORM_TURNS = 9, PERIODS_A_TURN = 4 };

typedef struct {
    const char *name;
    Load load;
    double truth_pct;
    Row row;
    double burner_pct; /* the share of the CPU that the burner had */
    double added_steal_pct;
} Trial;

/*
 * In a session of its own, like a task in another terminal: the harder case for a burner. A storm
 * stays in ours, where the plain loop yields to it.
 */
static pid_t start_load(const Load *load)
{
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!load->storm)
        setsid();
    load_run(load, clock_ns(CLOCK_MONOTONIC) + 6 * TRIAL_NS);
    _exit(EXIT_SUCCESS);
}

/* The CPU under test: the last. */
typedef struct {
    Sampler *sampler;
    uint32_t index;
    const RunCpu *cpu;
} Subject;

static bool finish_row(const Subject *subject, Pacer *pacer, Row *row, Error *error)
{
    Next step = sampler_next(subject->sampler, pacer, error);
    *row =
        row_compute(0, &subject->sampler->deltas[subject->index], &subject->cpu->baseline, false);
    return step == NEXT_READY || (step == NEXT_STOPPED && fail(error, "interrupted"));
}

static bool read_row(const Subject *subject, int64_t length_ns, Row *row, Error *error)
{
    Pacer pacer;
    return sampler_begin(subject->sampler, length_ns, &pacer, error) &&
           finish_row(subject, &pacer, row, error);
}

/* No CPU clock shows interrupt work, so the truth is what a plain loop loses, in turns with dtop.
 */
static bool observe_storm(const Subject *subject, pid_t pid, Trial *trial, Error *error)
{
    int64_t turn_ns = PERIODS_A_TURN * trial->load.period_ns;
    double truths[STORM_TURNS];
    double errors[STORM_TURNS];
    double steals[STORM_TURNS];
    sleep_ns(LEAD_IN_NS);
    for (int turn = 0; turn < STORM_TURNS; turn++) {
        Row at_rest;
        kill(pid, SIGSTOP);
        if (!read_row(subject, trial->load.period_ns * 2, &at_rest, error))
            return false;
        double full_speed = speed_left_over(trial->load.period_ns);
        kill(pid, SIGCONT);
        truths[turn] = 100 * (1 - speed_left_over(turn_ns) / full_speed);
        if (!read_row(subject, turn_ns, &trial->row, error))
            return false;
        errors[turn] = trial->row.value[COLUMN_UTIL] - truths[turn];
        steals[turn] = trial->row.value[COLUMN_STEAL] - at_rest.value[COLUMN_STEAL];
    }
    trial->truth_pct = median(truths, STORM_TURNS);
    trial->row.value[COLUMN_UTIL] = trial->truth_pct + median(errors, STORM_TURNS);
    trial->added_steal_pct = median(steals, STORM_TURNS);
    return true;
}

static bool observe(const Subject *subject, pid_t pid, Trial *trial, Error *error)
{
    clockid_t clock = 0;
    clock_getcpuclockid(pid, &clock);
    sleep_ns(LEAD_IN_NS);
    Pacer pacer;
    if (!sampler_begin(subject->sampler, TRIAL_NS, &pacer, error))
        return false;
    int64_t before_ns = clock_ns(clock);
    if (!finish_row(subject, &pacer, &trial->row, error))
        return false;
    double used_s = to_seconds(clock_ns(clock) - before_ns);
    const Delta *delta = &subject->sampler->deltas[subject->index];
    trial->truth_pct = 100 * used_s / trial->row.span_s;
    trial->burner_pct = 100 *
                        to_seconds(delta->tally[TALLY_SOAKED_NS] + delta->tally[TALLY_IRQ_NS]) /
                        to_seconds(delta->elapsed_ns);
    return true;
}

static bool run_trial(const Subject *subject, Trial *trial, Error *error)
{
    pid_t pid = start_load(&trial->load);
    if (pid < 0)
        return fail_errno(error, "cannot start a load");
    bool observed = (trial->load.storm ? observe_storm : observe)(subject, pid, trial, error);
    kill(pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    return observed;
}

static bool is_accurate(const Trial *trial)
{
    if (trial->load.storm)
        return fabs(trial->row.value[COLUMN_UTIL] - trial->truth_pct) <= STORM_ERROR_LIMIT_PCT &&
               trial->added_steal_pct <= STORM_STEAL_LIMIT_PCT;
    return fabs(trial->row.value[COLUMN_UTIL] - trial->truth_pct) <=
           (trial->row.state == STATE_OK ? ERROR_LIMIT_PCT : COARSE_ERROR_LIMIT_PCT);
}

static void put_trial(Buffer *out, const Trial *trial, bool json)
{
    const double *value = trial->row.value;
    if (json) {
        json_begin_line(out, "trial");
        json_text(out, "load", trial->name);
        json_figure(out, "truth", trial->truth_pct);
        json_figure(out, "util", value[COLUMN_UTIL]);
        json_figure(out, "tick", value[COLUMN_TICK]);
        json_flag(out, "ok", is_accurate(trial));
        json_end_line(out);
        return;
    }
    buffer_printf(out, "%-24s", trial->name);
    buffer_number(out, trial->truth_pct, 8, 2, "-");
    buffer_number(out, value[COLUMN_UTIL], 8, 2, "-");
    buffer_number(out, value[COLUMN_TICK], 8, 1, "-");
    buffer_text(out, is_accurate(trial) ? "  ok\n" : "  WRONG\n");
}

static void put_verdict(Buffer *out, double slowdown_pct, bool trusted, bool json)
{
    if (json) {
        json_begin_line(out, "selftest");
        json_figure(out, "slowdown", slowdown_pct);
        json_flag(out, "trusted", trusted);
        json_end_line(out);
    } else {
        buffer_printf(out, "The burner slowed the saturating task by %.2f%%.\n%s", slowdown_pct,
                      trusted ? "dtop's readings can be trusted on this machine.\n" : "");
    }
}

bool selftest(Attachment *attachment, const SetRequest *request, bool json, Sink *sink,
              Error *error)
{
    int64_t tick_ns = tick_period_ns();
    Trial trials[] = {
        {"idle", {NS_PER_S, 0, 0}},
        {"5%, 100 bursts a second", {10 * NS_PER_MS, NS_PER_MS / 2, 0}},
        {"25%, 10 bursts a second", {100 * NS_PER_MS, 25 * NS_PER_MS, 0}},
        {"50%, dodging the tick", {tick_ns, tick_ns / 2, tick_ns / 8}},
        {"50%, across the tick", {tick_ns, tick_ns / 2, tick_ns * 3 / 4}},
        {"bursts of interrupts", {12300 * NS_PER_US, 0, 8500 * NS_PER_US, .storm = true}},
        {"saturating", {NS_PER_S, NS_PER_S, 0}},
    };
    uint32_t index = attachment->run.count - 1;
    const Subject subject = {&attachment->sampler, index, &attachment->run.cpus[index]};
    uint32_t cpu = subject.cpu->id;
    CpuSet allowed = cpus_allowed();
    /* The loads inherit this. And a task's CPU clock, read from another CPU, is up to a tick
     * behind. */
    if (!cpus_pin(0, cpu))
        return fail(error,
                    "cannot run the self-test's loads on CPU %u, which is offline or outside "
                    "this cpuset; choose another with -P",
                    cpu);
    AUTO_FREE char *heading = text_format("load on CPU %u", cpu);
    if (!json)
        buffer_printf(&sink->buffer, "%-24s%8s%8s%8s\n", heading, "truth", "dtop", "kernel");

    bool accurate = true;
    int retries = RETRIES;
    for (Trial *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        do
            if (!sink_flush_frame(sink, error) || !run_trial(&subject, trial, error))
                return false;
        while (!is_accurate(trial) && retries-- > 0);
        accurate &= is_accurate(trial);
        put_trial(&sink->buffer, trial, json);
    }
    double slowdown_pct = trials[COUNT_OF(trials) - 1].burner_pct;
    bool trusted = accurate && slowdown_pct <= SLOWDOWN_LIMIT_PCT;
    cpus_confine(0, &allowed);
    if (!sink_flush_frame(sink, error) ||
        !harm_measure(attachment, request, json, &sink->buffer, error))
        return false;
    put_verdict(&sink->buffer, slowdown_pct, trusted, json);
    return sink_flush(sink, error) &&
           (trusted || fail(error, "dtop cannot be trusted here: %s",
                            accurate ? "its burners slow other tasks"
                                     : "readings miss the truth; if the machine is idle, renew the "
                                       "calibration with 'dtop -c'"));
}
