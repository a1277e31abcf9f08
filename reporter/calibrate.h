/* Measuring what burners achieve on the machine at rest. */
#pragma once

#include "reporter/session.h"

typedef enum {
    CALIBRATE_UNASKED, /* by a first run: strict about quiet, and quick to give up */
    CALIBRATE_ASKED,
    CALIBRATE_FORCED, /* a busy machine is the baseline */
} CalibrateMode;

typedef enum {
    CALIBRATED,
    CALIBRATION_REFUSED, /* the machine is busy, the burners held back, or a signal came */
    CALIBRATION_FAILED,
} CalibrateResult;

/* Fills in the session's CPUs in `result`, which starts zeroed. Otherwise `error` says why not. */
CalibrateResult calibrate(Session *session, int64_t duration_ns, CalibrateMode mode,
                          Calibration *result, Error *error);
