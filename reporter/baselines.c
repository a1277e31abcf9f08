#include "reporter/baselines.h"

#include "common/clock.h"
#include "config/paths.h"
#include "config/store.h"
#include "reporter/calibrate.h"
#include "reporter/signals.h"

#include <math.h>
#include <string.h>

char *baselines_path(const Options *options)
{
    char *path = options->calibration ? strdup(options->calibration) : path_user_calibration();
    return must(path ? path : strdup(SYSTEM_CALIBRATION));
}

static void fill_missing(Session *session, const Calibration *calibration)
{
    for (uint32_t i = 0; i < session->sampler.count; i++)
        if (!baseline_known(&session->baselines[i]))
            session->baselines[i] = calibration->cpus[session->sampler.probes[i].cpu];
}

static bool is_complete(const Session *session)
{
    return !isnan(session_noise_pct(session));
}

static bool load_file(Session *session, const char *path, Error *error)
{
    if (access(path, F_OK) != 0)
        return true;
    AUTO_FREE Calibration *stored = must(calloc(1, sizeof *stored));
    if (!calibration_load(stored, path, error))
        return false;
    Conditions here = conditions_here(session->segment.data->burn_loop);
    if (conditions_match(&stored->conditions, &here))
        fill_missing(session, stored);
    session->calibration_outdated |= conditions_outdated(&stored->conditions, &here);
    return true;
}

bool baselines_load(Session *session, Error *error)
{
    AUTO_FREE char *path = baselines_path(session->options);
    return load_file(session, path, error) &&
           (is_complete(session) || session->options->calibration || session->options->calibrate ||
            load_file(session, SYSTEM_CALIBRATION, error));
}

bool baselines_complete(Session *session, Error *error)
{
    if (is_complete(session))
        return true;
    AUTO_FREE Calibration *measured = must(calloc(1, sizeof *measured));
    AUTO_FREE char *path = baselines_path(session->options);
    Error note;
    CalibrateResult result = calibrate(session, NS_PER_S, CALIBRATE_UNASKED, measured, &note);
    if (result == CALIBRATION_FAILED)
        return fail(error, "%s", note.text);
    if (signals_stop_requested())
        return true;
    if (result != CALIBRATED)
        complain("not calibrated%s, because %s; readings there include the idle floor",
                 result == CALIBRATED_IN_PART ? " throughout" : "", note.text);
    if (result == CALIBRATION_REFUSED)
        return true;
    fill_missing(session, measured);
    if (!calibration_store(measured, path, STORE_ADD, &note))
        complain("calibrated for this run only: %s", note.text);
    else if (session->calibration_outdated)
        complain("the stored calibration was for an older dtop; made a new one in %s", path);
    return true;
}

CalibrateResult baselines_renew(Session *session, Error *error)
{
    const Options *options = session->options;
    AUTO_FREE Calibration *measured = must(calloc(1, sizeof *measured));
    AUTO_FREE char *path = baselines_path(options);
    CalibrateResult result =
        calibrate(session, options->interval_ns,
                  options->force ? CALIBRATE_FORCED : CALIBRATE_ASKED, measured, error);
    if (result != CALIBRATED)
        error_set(error, 0, "%s stored: %s",
                  result == CALIBRATED_IN_PART ? "not every CPU's calibration was"
                                               : "no calibration",
                  error->text);
    if (result > CALIBRATED_IN_PART)
        return result;
    memset(session->baselines, 0, session->sampler.count * sizeof *session->baselines);
    fill_missing(session, measured);
    return calibration_store(measured, path, STORE_REPLACE, error) ? result : CALIBRATION_FAILED;
}
