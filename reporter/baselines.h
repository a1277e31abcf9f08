/* Giving a session its baselines: from the stored calibration, or by measuring and storing one. */
#pragma once

#include "reporter/calibrate.h"

/* Where this run stores a calibration; newly allocated. */
char *baselines_path(const Options *options);

/* Applies what fits of the stored calibrations. Fails on a file that is there but broken. */
bool baselines_load(Session *session, Error *error);

/* After that, measures and stores any that are missing, if the machine is quiet. */
bool baselines_complete(Session *session, Error *error);

/* -c: measures all of them anew and stores them. */
CalibrateResult baselines_renew(Session *session, Error *error);
