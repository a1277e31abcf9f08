#include "reporter/cli/jobs.h"

#include "common/signals.h"
#include "reporter/cli/baselines.h"
#include "reporter/cli/calibrate.h"
#include "reporter/cli/checks.h"
#include "reporter/cli/commands.h"
#include "reporter/cli/replay.h"
#include "reporter/cli/selftest.h"
#include "reporter/cli/watch.h"

/* The page lists the worst spikes. With no --spikes, it looks for those from this length. */
#define PAGE_SPIKE_NS (500 * NS_PER_US)

bool jobs_allow_view(const Options *options)
{
    return !options->batch && !options->step && !options->count && !options->out &&
           !options->gaps && !options->spikes_ns && !options->max_gap_ns &&
           options->output == OUTPUT_TEXT && !option_given(options, "output") &&
           !(options->replay && options->record);
}

/* Keys of the settings file are for live runs, so only the command line counts here. */
static ReplayRequest replay_request(const Options *options, bool in_view)
{
    bool keeps_all = options->record || format_of(options)->is_page;
    return (ReplayRequest){
        .path = options->replay,
        .cpus = option_given(options, "cpus") ? options->cpus : NULL,
        .from_ns = options->from_ns,
        .to_ns = options->to_ns,
        .interval_ns = option_given(options, "interval") ? options->interval_ns : 0,
        .gaps = options->gaps ? GAPS_NEEDED
                : keeps_all   ? GAPS_IF_RECORDED
                              : GAPS_UNUSED,
        .spike_ns = options->spikes_ns,
        .needs_who = options_want_who(options),
        .who_by = option_given(options, "who-by") ? (WhoBy)options->who_by : WHO_GROUPINGS,
        .may_go_back = in_view,
        .sets_basis = option_given(options, "basis"),
        .score_basis = options->basis == BASIS_SCORE};
}

static SetRequest set_request(const Options *options)
{
    return (SetRequest){options->name,
                        options->cpus,
                        options->cgroup,
                        options->no_cgroup,
                        .may_start = options->program == PROGRAM_DTOP,
                        .no_burn = wants_no_burn(options)};
}

static bool run_calibrate(Attachment *attachment, const Options *options, Sink *sink, Error *error)
{
    AUTO_FREE char *path = baselines_path(options->calibration);
    const Format *format = format_of(options)->calibrated ? format_of(options) : &format_text;
    CalibrateOptions own = {path, options->interval_ns, options->force, format, sink};
    return baselines_check(path, error) && calibrate(attachment, &own, error);
}

static void shape_run(Attachment *attachment, const Options *options, const MonitorOptions *shown)
{
    Run *run = &attachment->run;
    bool page_spikes = shown->format->is_page && !attachment_is_passive(attachment);
    run->interval_ns = options->interval_ns;
    run->score_basis = options->basis == BASIS_SCORE;
    run->has_who = options_want_who(options) || shown->view || shown->format->is_page;
    run->who_by = (WhoBy)options->who_by;
    run->spike_ns = options->spikes_ns || !page_spikes ? options->spikes_ns : PAGE_SPIKE_NS;
}

static int run_attached(const Options *options, const MonitorOptions *shown, Marks *marks,
                        Error *error)
{
    SetRequest request = set_request(options);
    CLEANUP(attachment_close) Attachment attachment;
    if (!attachment_open(&attachment, &request, error))
        return EXIT_FAILURE;
    if (attachment_is_passive(&attachment) && needs_burners(options)) {
        error_set(error, 0,
                  "the burners would be throttled with other work under one CPU quota, so they "
                  "sleep; run this outside that cgroup");
        return EXIT_FAILURE;
    }
    shape_run(&attachment, options, shown);
    if (options->calibrate)
        return run_calibrate(&attachment, options, shown->sink, error) ? EXIT_SUCCESS
                                                                       : EXIT_FAILURE;
    if (!baselines_provide(&attachment, options->calibration, error))
        return EXIT_FAILURE;
    if (!options->selftest)
        return watch(&attachment, shown, marks, error);
    bool trusted =
        selftest(&attachment, &request, options->output == OUTPUT_JSON, shown->sink, error);
    return trusted ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_readings(const Options *options, View *view, Marks *marks, Sink *sink, Error *error)
{
    CLEANUP(sink_close) Sink recording = SINK_CLOSED;
    if (options->record && !sink_open(&recording, options->record, -1, SINK_OVERWRITE, error))
        return EXIT_FAILURE;
    MonitorOptions shown = {.view = view,
                            .format = format_of(options),
                            .lead = options->mode == MODE_PERFORMANCE ? COLUMN_PERF : COLUMN_UTIL,
                            .by = (Level)options->by,
                            .count = options->step ? 1 : options->count,
                            .gaps = options->gaps,
                            .max_gap_ns = options->max_gap_ns,
                            .sink = sink,
                            .recording = options->record ? &recording : NULL};
    if (!options->replay)
        return run_attached(options, &shown, marks, error);
    ReplayRequest request = replay_request(options, view);
    return replay(&request, &shown, error);
}

int jobs_run(const Options *options, View *view, Error *error)
{
    bool commands = options_run_commands(options);
    CLEANUP(plan_free) Plan plan = {0};
    if (!check_options(options, error) || (commands && !plan_make(&plan, options, error)))
        return EXIT_MISUSE;
    signals_install(commands);

    bool readings = !commands && !options->calibrate && !options->selftest;
    CLEANUP(sink_close) Sink sink = SINK_CLOSED;
    CLEANUP(marks_close) Marks fifo = MARKS_CLOSED;
    Marks *marks = options->marks ? &fifo : NULL;
    if ((marks && !marks_open(marks, options->marks, error)) ||
        !sink_open(&sink, options->out, commands ? STDERR_FILENO : STDOUT_FILENO,
                   readings && format_of(options)->replaces_file ? SINK_REPLACE : SINK_OVERWRITE,
                   error))
        return EXIT_FAILURE;
    return commands ? cost_commands(&plan, set_request(options), marks, &sink, error)
                    : run_readings(options, view, marks, &sink, error);
}
