#include "reporter/reporter.h"

#include "config/paths.h"
#include "reporter/baselines.h"
#include "reporter/cost.h"
#include "reporter/format.h"
#include "reporter/monitor.h"
#include "reporter/selftest.h"
#include "reporter/signals.h"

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

static bool wants_view(const Options *options)
{
    return !options->batch && !options->step && !options->count && !options->out &&
           !options->gaps && options->output == OUTPUT_TEXT && !option_given(options, "output");
}

static bool run_calibrated(Session *session, Sink *sink, const View *view, Error *error)
{
    const Options *options = session->options;
    if (!baselines_load(session, error))
        return false;
    if (options->calibrate)
        return monitor_calibration(session, sink, error);
    if (!baselines_complete(session, error))
        return false;
    if (options->selftest)
        return selftest(session, sink, error);
    if (view && wants_view(options) && view->available())
        return view->run(session, error);
    return monitor_readings(session, sink, error);
}

int reporter_run(const Options *options, const View *view, Error *error)
{
    Commands commands;
    if (!check_format(options, error) ||
        !path_check_writable(options, "out", options->out, error) ||
        (options->command && !commands_split(options, &commands, error)))
        return EXIT_MISUSE;
    signals_install(options->command);
    CLEANUP(session_close) Session session;
    if (!session_open(&session, options, error))
        return EXIT_FAILURE;
    bool readings = !options->command && !options->calibrate && !options->selftest;
    CLEANUP(sink_close) Sink sink;
    if (!sink_open(&sink, options->out, options->command ? STDERR_FILENO : STDOUT_FILENO,
                   readings && format_of(options)->replaces_file ? SINK_REPLACE : SINK_OVERWRITE,
                   error))
        return EXIT_FAILURE;
    if (options->command)
        return cost_run(&session, &commands, &sink, error);
    return run_calibrated(&session, &sink, view, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}
