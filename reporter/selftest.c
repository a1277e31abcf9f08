#include "reporter/selftest.h"

#include "common/clock.h"
#include "reporter/json.h"
#include "reporter/load.h"
#include "reporter/model/stats.h"

#include <math.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define TRIAL_NS NS_PER_S
#define LEAD_IN_NS (100 * NS_PER_MS)
#define ERROR_LIMIT_PCT 1.5
#define COARSE_ERROR_LIMIT_PCT 3.0
#define STORM_ERROR_LIMIT_PCT 5.0 /* its truth is a speed, which varies by itself */
#define STORM_STEAL_LIMIT_PCT 2.5
#define SLOWDOWN_LIMIT_PCT 1.0

/* A trial that fails may be run again, in case other work fell into it; within 15 s in all. */
enum { RETRIES = 3, STORM_TURNS = 9, PERIODS_A_TURN = 4 };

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
static pid_t start_load(const Load *load, uint32_t cpu)
{
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!load->storm)
        setsid();
    if (cpus_pin(0, cpu))
        load_run(load, clock_ns(CLOCK_MONOTONIC) + 4 * TRIAL_NS);
    _exit(EXIT_SUCCESS);
}

static bool read_row(Session *session, uint32_t index, int64_t length_ns, Row *row, Error *error)
{
    Step step =
        session_begin(session, length_ns, error) ? session_next(session, error) : STEP_FAILED;
    *row = row_compute(0, &session->sampler.deltas[index], &session->baselines[index], false);
    return step == STEP_SAMPLED || (step == STEP_STOPPED && fail(error, "interrupted"));
}

/* No CPU clock shows interrupt work, so the truth is what a plain loop loses, in turns with dtop.
 */
static bool observe_storm(Session *session, uint32_t index, pid_t pid, Trial *trial, Error *error)
{
    int64_t turn_ns = PERIODS_A_TURN * trial->load.period_ns;
    double truths[STORM_TURNS];
    double errors[STORM_TURNS];
    double steals[STORM_TURNS];
    sleep_ns(LEAD_IN_NS);
    for (int turn = 0; turn < STORM_TURNS; turn++) {
        Row at_rest;
        kill(pid, SIGSTOP);
        if (!read_row(session, index, trial->load.period_ns * 2, &at_rest, error))
            return false;
        double full_speed = load_plain_speed(trial->load.period_ns);
        kill(pid, SIGCONT);
        truths[turn] = 100 * (1 - load_plain_speed(turn_ns) / full_speed);
        if (!read_row(session, index, turn_ns, &trial->row, error))
            return false;
        errors[turn] = trial->row.value[COLUMN_UTIL] - truths[turn];
        steals[turn] = trial->row.value[COLUMN_STEAL] - at_rest.value[COLUMN_STEAL];
    }
    trial->truth_pct = median(truths, STORM_TURNS);
    trial->row.value[COLUMN_UTIL] = trial->truth_pct + median(errors, STORM_TURNS);
    trial->added_steal_pct = median(steals, STORM_TURNS);
    return true;
}

static bool observe(Session *session, uint32_t index, pid_t pid, Trial *trial, Error *error)
{
    clockid_t clock = 0;
    clock_getcpuclockid(pid, &clock);
    sleep_ns(LEAD_IN_NS);
    if (!session_begin(session, TRIAL_NS, error))
        return false;
    int64_t before_ns = clock_ns(clock);
    Step step = session_next(session, error);
    if (step != STEP_SAMPLED)
        return step == STEP_STOPPED ? fail(error, "interrupted") : false;
    double used_s = to_seconds(clock_ns(clock) - before_ns);
    const Delta *delta = &session->sampler.deltas[index];
    trial->row = row_compute(0, delta, &session->baselines[index], false);
    trial->truth_pct = 100 * used_s / trial->row.span_s;
    trial->burner_pct = 100 *
                        to_seconds(delta->tally[TALLY_SOAKED_NS] + delta->tally[TALLY_IRQ_NS]) /
                        to_seconds(delta->elapsed_ns);
    return true;
}

static bool run_trial(Session *session, uint32_t index, Trial *trial, Error *error)
{
    pid_t pid = start_load(&trial->load, session->sampler.probes[index].cpu);
    if (pid < 0)
        return fail_errno(error, "cannot start a load");
    bool observed =
        (trial->load.storm ? observe_storm : observe)(session, index, pid, trial, error);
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
        json_put_line(out, json_pack("{s:s, s:s, s:o, s:o, s:o, s:b}", "type", "trial", "load",
                                     trial->name, "truth", json_figure(trial->truth_pct), "util",
                                     json_figure(value[COLUMN_UTIL]), "tick",
                                     json_figure(value[COLUMN_TICK]), "ok", is_accurate(trial)));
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
    if (json)
        json_put_line(out, json_pack("{s:s, s:f, s:b}", "type", "selftest", "slowdown",
                                     slowdown_pct, "trusted", trusted));
    else
        buffer_printf(out, "The burner slowed the saturating task by %.2f%%.\n%s", slowdown_pct,
                      trusted ? "dtop can be trusted on this machine.\n" : "");
}

bool selftest(Session *session, Sink *sink, Error *error)
{
    int64_t tick_ns = tick_period_ns();
    Trial trials[] = {
        {"idle", {NS_PER_S, 0, 0}},
        {"5%, 100 bursts a second", {10 * NS_PER_MS, NS_PER_MS / 2, 0}},
        {"25%, 10 bursts a second", {100 * NS_PER_MS, 25 * NS_PER_MS, 0}},
        {"50%, dodging the tick", {tick_ns, tick_ns / 2, tick_ns / 8}},
        {"50%, across the tick", {tick_ns, tick_ns / 2, tick_ns * 3 / 4}},
        {"bursts of interrupts", {12300 * NS_PER_US, 0, 7 * NS_PER_MS, .storm = true}},
        {"saturating", {NS_PER_S, NS_PER_S, 0}},
    };
    bool json = session->options->output == OUTPUT_JSON;
    uint32_t index = session->sampler.count - 1;
    uint32_t cpu = session->sampler.probes[index].cpu;
    /* A running task's CPU clock, read from another CPU, is up to a tick behind. */
    cpus_pin(0, cpu);
    AUTO_FREE char *heading = text_format("load on CPU %u", cpu);
    if (!json)
        buffer_printf(&sink->buffer, "%-24s%8s%8s%8s\n", heading, "truth", "dtop", "kernel");

    bool accurate = true;
    int retries = RETRIES;
    for (Trial *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        do
            if (!sink_flush_frame(sink, error) || !run_trial(session, index, trial, error))
                return false;
        while (!is_accurate(trial) && retries-- > 0);
        accurate &= is_accurate(trial);
        put_trial(&sink->buffer, trial, json);
    }
    double slowdown_pct = trials[COUNT_OF(trials) - 1].burner_pct;
    bool trusted = accurate && slowdown_pct <= SLOWDOWN_LIMIT_PCT;
    put_verdict(&sink->buffer, slowdown_pct, trusted, json);
    return sink_flush(sink, error) &&
           (trusted || fail(error, "dtop cannot be trusted here: %s",
                            accurate ? "its burners slow other tasks"
                                     : "readings miss the truth; if the machine is idle, renew the "
                                       "calibration with 'dtop -c'"));
}
