#include "reporter/cli/commands.h"

#include "common/file.h"
#include "common/segment/attach.h"
#include "common/sys/cgroup.h"
#include "common/sys/quota.h"
#include "reporter/bench/baseline.h"
#include "reporter/bench/report.h"
#include "reporter/bench/rounds.h"
#include "reporter/cli/baselines.h"
#include "reporter/output/progress.h"
#include "reporter/source/naming.h"

/* The command would be born under our quota, before a launcher could notice it. */
static bool would_share_quota(const SetRequest *request)
{
    Cgroup home;
    return request->may_start && !request->cgroup && !set_runs(request->name) &&
           cgroup_of(getpid(), &home) && quota_of(home.directory) != QUOTA_NONE;
}

static void describe_cpus(const Attachment *attachment, Result *result)
{
    CpuSet measured = run_cpus(&attachment->run);
    CpuSet isolated = cpus_listed("isolated");
    CpuSet reachable = cpus_permitted();
    cpus_subtract(&reachable, &isolated);
    result->covering = cpus_first_outside(&reachable, &measured) < 0;
    result->cpu_list = cpus_format(&measured);
    result->cpu_count = attachment->run.count;
    result->coarse = attachment_is_passive(attachment);
}

/* The kernel starts a command's peak at that of the memory in which it was spawned: ours. */
static double own_peak_bytes(void)
{
    char status[4096];
    file_read_value("/proc/self", "status", status, sizeof status);
    const char *line = strstr(status, "VmHWM:");
    return line ? 1024 * strtod(line + strlen("VmHWM:"), NULL) : 0;
}

static bool measure(Runner *runner, const SetRequest *request, Marks *marks, Error *error)
{
    Result *result = runner->result;
    CLEANUP(attachment_close) Attachment attachment;
    if (!attachment_open(&attachment, request, error))
        return false;
    describe_cpus(&attachment, result);
    const char *baseline = result->plan->options->baseline;
    if (baseline && !baseline_load(baseline, result, error))
        return false;
    WhoRequest wanted = naming_request(&attachment.run);
    wanted.descendants = true;
    CLEANUP(observer_close) Observer *observer = observer_open(&wanted);
    result->machine.traced = attachment.run.traced = observer->tracer;
    file_write_value("/proc/self", "clear_refs", "5"); /* Forgets the peak of loading the tracer. */

    meter_open(&runner->meter, &attachment, observer, &runner->executor);
    Phases *phases = runner->executor.phases;
    bool ok =
        (!marks || (baselines_provide(&attachment, result->plan->options->calibration, error) &&
                    phases_open(phases, marks, &attachment.sampler, &attachment.run, observer,
                                &result->phases, error))) &&
        rounds_run(runner, *request, error);
    if (plan_repeats(result->plan))
        progress_clear();
    phases_close(phases);
    meter_close(&runner->meter);
    result->least_peak_bytes = own_peak_bytes();
    return ok;
}

static bool write_report(Result *result, const Roster *roster, Sink *sink, Error *error)
{
    static void (*const reports[OUTPUT_COUNT])(Buffer * out, const Result *result) = {
        [OUTPUT_JSON] = report_json,
        [OUTPUT_CSV] = report_csv,
        [OUTPUT_MARKDOWN] = report_markdown,
        [OUTPUT_HTML] = report_html};
    const Options *options = result->plan->options;
    bool chosen = option_given(options, "output") || options->output == OUTPUT_JSON;
    result_judge(result, roster);
    events_sum_phases(&result->phase_totals, &result->phases);
    (chosen && reports[options->output] ? reports[options->output] : report_text)(&sink->buffer,
                                                                                  result);
    return sink_flush(sink, error);
}

static int gate_status(const Result *result)
{
    Verdict worst = VERDICT_PASS;
    for (uint32_t i = 0; i < result->plan->count; i++)
        if (result->outcomes[i].gated)
            worst = MAX(worst, result->outcomes[i].verdict);
    return worst == VERDICT_WORSE       ? EXIT_EXCEEDED
           : worst == VERDICT_UNDECIDED ? EXIT_UNDECIDED
                                        : EXIT_SUCCESS;
}

/* `error` is filled already unless `ok`. */
static int exit_status(const Runner *runner, bool ok, Error *error)
{
    const Result *result = runner->result;
    const Failure *failure = &result->failure;
    bool measured = result->outcomes->runs > 0;
    if (ok)
        *error = (Error){""};
    /* A lone run's report shows its status, and JSON on the standard error must stay alone there.
     */
    const Options *options = result->plan->options;
    bool said = measured &&
                (options->output == OUTPUT_JSON ? !options->out
                                                : result->plan->runs == 1 && !failure->timed_out);
    if (ok && failure->command && !said) {
        AUTO_FREE char *text = failure_describe(result);
        error_set(error, 0, "%s%s", text,
                  plan_repeats(result->plan) ? "; --ignore-failure goes on" : "");
    }
    if (failure->command)
        return failure->status;
    if (ok && !measured)
        error_set(error, 0, "nothing was measured: interrupted");
    bool lone = result->plan->runs == 1 && result->plan->count == 1;
    if (runner->executor.signal)
        return lone && measured && runner->executor.signal_passed_on
                   ? result->outcomes->status
                   : 128 + runner->executor.signal;
    return ok ? gate_status(result) : EXIT_FAILURE;
}

int cost_commands(const Plan *plan, SetRequest request, Marks *marks, Sink *sink, Error *error)
{
    CLEANUP(result_close) Result result = result_open(plan);
    CpuSet online = cpus_listed("online");
    result.online_count = MAX(cpus_count(&online), 1);
    run_describe_machine(&result.machine);

    request.no_burn |= would_share_quota(&request);
    if (marks)
        setenv("DTOP_MARKS", marks->path, true);

    Phases phases = {0};
    Runner runner = {&result};
    Error later;
    bool ok = executor_open(&runner.executor, plan, &phases, error) &&
              measure(&runner, &request, marks, error);
    ok = (!runner.set_up || runner_hook_all(&runner, HOOK_CLEANUP, ok ? error : &later)) && ok;
    executor_close(&runner.executor);
    if (result.outcomes->runs > 0)
        ok = write_report(&result, &runner.meter.roster, sink, ok ? error : &later) && ok;
    return exit_status(&runner, ok, error);
}
