#include "reporter/cli/calibrate.h"

#include "config/store.h"
#include "reporter/cli/rest.h"

bool calibrate(Attachment *attachment, const CalibrateOptions *options, Error *error)
{
    const Format *format = options->format;
    Run *run = &attachment->run;
    Report report = {&options->sink->buffer, run};
    if (format->calibrating)
        format->calibrating(&report);
    if (!sink_flush_frame(options->sink, error))
        return false;
    AUTO_FREE Calibration *measured = must(calloc(1, sizeof *measured));
    CalibrateResult result =
        rest_measure(attachment, options->duration_ns,
                     options->force ? CALIBRATE_FORCED : CALIBRATE_ASKED, measured, error);
    if (result > CALIBRATED_IN_PART)
        return fail_within(error, "%s", "no calibration stored");
    if (!calibration_store(measured, options->path, STORE_REPLACE, error))
        return false;
    for (RunCpu *cpu = run->cpus; cpu < run->cpus + run->count; cpu++)
        cpu->baseline = measured->cpus[cpu->id];
    format->calibrated(&report, options->path);
    return sink_flush(options->sink, error) &&
           (result == CALIBRATED || fail_within(error, "%s", "stored for the quiet CPUs only"));
}
