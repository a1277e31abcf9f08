#include "reporter/cli/jobs.h"

#include "common/file.h"
#include "common/segment/attach.h"
#include "common/signals.h"
#include "common/sys/cgroup.h"
#include "common/sys/quota.h"
#include "config/paths.h"
#include "reporter/bench/cost.h"
#include "reporter/cli/baselines.h"
#include "reporter/cli/calibrate.h"
#include "reporter/cli/replay.h"
#include "reporter/cli/selftest.h"
#include "reporter/cli/watch.h"

static const Format *format_of(const Options *options)
{
    static const Format *const formats[] = {
        [OUTPUT_TEXT] = &format_text,   [OUTPUT_JSON] = &format_json,
        [OUTPUT_CSV] = &format_csv,     [OUTPUT_PROMETHEUS] = &format_prometheus,
        [OUTPUT_TRACE] = &format_trace, [OUTPUT_CLASSIC] = &format_classic,
    };
    return formats[options->output];
}

/* A format from the settings file is for readings; the other jobs then write text. */
static bool check_format(const Options *options, Error *error)
{
    const char *job = options->command    ? "a command"
                      : options->selftest ? "--selftest"
                      : options->gaps     ? "--gaps"
                                          : NULL;
    bool chosen = option_given(options, "output");
    if (job && options->output > OUTPUT_JSON && (chosen || options->gaps))
        return fail(error, "with %s, the output is text or json", job);
    if (options->calibrate && chosen && !format_of(options)->calibrated)
        return fail(error, "with --calibrate, the output is text, json or classic");
    return true;
}

static bool check_distinct(const char *option, const char *path, const char *other_option,
                           const char *other, Error *error)
{
    return !path || !other || strcmp(path, "/dev/null") == 0 || !file_same(path, other) ||
           fail(error, "--%s and --%s are the same file, %s; name another", option, other_option,
                path);
}

static bool check_files(const Options *options, Error *error)
{
    const char *replayed =
        options->replay && strcmp(options->replay, "-") == 0 ? "/dev/stdin" : options->replay;
    return path_check_writable(options, "out", options->out, error) &&
           path_check_writable(options, "record", options->record, error) &&
           (!options->record || strcmp(options->record, "/dev/null") == 0 ||
            !file_same(options->record, options->out ? options->out : "/dev/stdout") ||
            fail(error,
                 "--record and the report would go to the same file, %s; send the report elsewhere "
                 "with --out",
                 options->record)) &&
           check_distinct("out", options->out, "replay", replayed, error) &&
           check_distinct("record", options->record, "replay", replayed, error);
}

bool jobs_allow_view(const Options *options)
{
    return !options->batch && !options->step && !options->count && !options->out &&
           !options->gaps && options->output == OUTPUT_TEXT && !option_given(options, "output") &&
           !(options->replay && options->record);
}

/* Keys of the settings file are for live runs, so only the command line counts here. */
static ReplayRequest replay_request(const Options *options, bool in_view)
{
    return (ReplayRequest){.path = options->replay,
                           .cpus = option_given(options, "cpus") ? options->cpus : NULL,
                           .from_ns = options->from_ns,
                           .to_ns = options->to_ns,
                           .interval_ns =
                               option_given(options, "interval") ? options->interval_ns : 0,
                           .gaps = options->gaps     ? GAPS_NEEDED
                                   : options->record ? GAPS_IF_RECORDED
                                                     : GAPS_UNUSED,
                           .may_go_back = in_view,
                           .sets_basis = option_given(options, "basis"),
                           .score_basis = options->basis == BASIS_SCORE};
}

static bool run_calibrate(Attachment *attachment, const Options *options, Sink *sink, Error *error)
{
    AUTO_FREE char *path = baselines_path(options->calibration);
    const Format *format = format_of(options)->calibrated ? format_of(options) : &format_text;
    CalibrateOptions own = {path, options->interval_ns, options->force, format, sink};
    return baselines_check(path, error) && calibrate(attachment, &own, error);
}

/* The setting gives way to jobs that need burners. */
static bool wants_no_burn(const Options *options)
{
    return options->no_burn && !options->calibrate && !options->selftest && !options->gaps;
}

static bool check_no_burn(const Options *options, Error *error)
{
    if (!wants_no_burn(options) || options->command || options->replay)
        return true;
    if (options->basis == BASIS_SCORE)
        return fail(error, "--no-burn gives no score, so the basis must be time");
    return options->interval_ns >= SHORTEST_KERNEL_SPAN_NS ||
           fail(error, "--no-burn needs an interval of 50ms or more");
}

static int run_attached(const Options *options, const MonitorOptions *shown,
                        const CostOptions *cost, Error *error)
{
    SetRequest request = {options->name,
                          options->cpus,
                          options->cgroup,
                          options->no_cgroup,
                          .may_start = options->program == PROGRAM_DTOP,
                          .no_burn = wants_no_burn(options)};
    /* The command would be born under our quota, before a launcher could notice it. */
    Cgroup home;
    request.no_burn |= options->command && request.may_start && !options->cgroup &&
                       !set_runs(options->name) && cgroup_of(getpid(), &home) &&
                       quota_of(home.directory) != QUOTA_NONE;
    CLEANUP(attachment_close) Attachment attachment;
    if (!attachment_open(&attachment, &request, error))
        return EXIT_FAILURE;
    if (attachment_is_passive(&attachment) &&
        (options->calibrate || options->selftest || options->gaps)) {
        error_set(error, 0,
                  "the burners would be throttled with other work under one CPU quota, so they "
                  "sleep; run this outside that cgroup");
        return EXIT_FAILURE;
    }
    if (options->command)
        return cost_run(&attachment.sampler, &attachment.run, cost, shown->sink, error);
    attachment.run.interval_ns = options->interval_ns;
    attachment.run.score_basis = options->basis == BASIS_SCORE;
    bool ok =
        options->calibrate
            ? run_calibrate(&attachment, options, shown->sink, error)
            : baselines_provide(&attachment, options->calibration, error) &&
                  (options->selftest ? selftest(&attachment, &request,
                                                options->output == OUTPUT_JSON, shown->sink, error)
                                     : watch(&attachment, shown, error));
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int jobs_run(const Options *options, View *view, Error *error)
{
    CostOptions cost = {.runs = options->runs,
                        .warmup = options->warmup,
                        .per = options->per,
                        .json = options->output == OUTPUT_JSON};
    if (!check_format(options, error) || !check_files(options, error) ||
        !check_no_burn(options, error) ||
        (options->command && !commands_split(options, &cost.commands, error)))
        return EXIT_MISUSE;
    signals_install(options->command);

    bool readings = !options->command && !options->calibrate && !options->selftest;
    CLEANUP(sink_close) Sink sink = SINK_CLOSED;
    CLEANUP(sink_close) Sink recording = SINK_CLOSED;
    if (!sink_open(&sink, options->out, options->command ? STDERR_FILENO : STDOUT_FILENO,
                   readings && format_of(options)->replaces_file ? SINK_REPLACE : SINK_OVERWRITE,
                   error) ||
        (options->record && !sink_open(&recording, options->record, -1, SINK_OVERWRITE, error)))
        return EXIT_FAILURE;
    MonitorOptions shown = {.view = view,
                            .format = format_of(options),
                            .lead = options->mode == MODE_PERFORMANCE ? COLUMN_PERF : COLUMN_UTIL,
                            .count = options->step ? 1 : options->count,
                            .gaps = options->gaps,
                            .sink = &sink,
                            .recording = options->record ? &recording : NULL};
    if (!options->replay)
        return run_attached(options, &shown, &cost, error);
    ReplayRequest request = replay_request(options, view);
    return replay(&request, &shown, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}
