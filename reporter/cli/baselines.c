#include "reporter/cli/baselines.h"

#include "common/clock.h"
#include "common/signals.h"
#include "config/paths.h"
#include "config/store.h"
#include "reporter/cli/rest.h"

#include <math.h>
#include <string.h>

char *baselines_path(const char *chosen)
{
    char *path = chosen ? strdup(chosen) : path_user_calibration();
    return must(path ? path : strdup(SYSTEM_CALIBRATION));
}

bool baselines_check(const char *path, Error *error)
{
    AUTO_FREE Calibration *stored = must(calloc(1, sizeof *stored));
    return access(path, F_OK) != 0 || calibration_load(stored, path, error);
}

static void fill_missing(Run *run, const Calibration *calibration)
{
    for (RunCpu *cpu = run->cpus; cpu < run->cpus + run->count; cpu++)
        if (!baseline_known(&cpu->baseline))
            cpu->baseline = calibration->cpus[cpu->id];
}

static bool is_complete(const Run *run)
{
    return !isnan(run_noise_pct(run));
}

/* Sets *outdated if the file is for an earlier burn loop. */
static bool load_file(Attachment *attachment, const char *path, bool *outdated, Error *error)
{
    if (is_complete(&attachment->run) || access(path, F_OK) != 0)
        return true;
    AUTO_FREE Calibration *stored = must(calloc(1, sizeof *stored));
    if (!calibration_load(stored, path, error))
        return false;
    Conditions here = conditions_here(attachment->segment.data->burn_loop);
    if (conditions_match(&stored->conditions, &here))
        fill_missing(&attachment->run, stored);
    *outdated |= conditions_outdated(&stored->conditions, &here);
    return true;
}

static bool measure_missing(Attachment *attachment, const char *path, bool outdated, Error *error)
{
    AUTO_FREE Calibration *measured = must(calloc(1, sizeof *measured));
    Error note;
    CalibrateResult result = rest_measure(attachment, NS_PER_S, CALIBRATE_UNASKED, measured, &note);
    if (result == CALIBRATION_FAILED)
        return fail(error, "%s", note.text);
    if (signals_stop_requested())
        return true;
    if (result != CALIBRATED)
        complain("not calibrated%s, because %s; readings there include the idle floor",
                 result == CALIBRATED_IN_PART ? " throughout" : "", note.text);
    if (result == CALIBRATION_REFUSED)
        return true;
    fill_missing(&attachment->run, measured);
    if (!calibration_store(measured, path, STORE_ADD, &note))
        complain("calibrated for this run only: %s", note.text);
    else if (outdated)
        complain("the stored calibration was for an older dtop; made a new one in %s", path);
    return true;
}

bool baselines_provide(Attachment *attachment, const char *chosen_path, Error *error)
{
    if (!attachment->segment.data)
        return true;
    AUTO_FREE char *path = baselines_path(chosen_path);
    bool outdated = false;
    return load_file(attachment, path, &outdated, error) &&
           (chosen_path || load_file(attachment, SYSTEM_CALIBRATION, &outdated, error)) &&
           (is_complete(&attachment->run) || attachment_is_passive(attachment) ||
            measure_missing(attachment, path, outdated, error));
}
