/* Measuring what burners achieve on the machine at rest. */
#pragma once

#include "reporter/source/attachment.h"

typedef enum {
    CALIBRATE_UNASKED, /* by a first run: quick to give up */
    CALIBRATE_ASKED,
    CALIBRATE_FORCED, /* a busy machine is the baseline */
} CalibrateMode;

typedef enum {
    CALIBRATED,
    CALIBRATED_IN_PART,
    CALIBRATION_REFUSED, /* every CPU is busy, the burners held back, or a signal came */
    CALIBRATION_FAILED,
} CalibrateResult;

/*
 * Fills in the run's CPUs in `result`, which starts zeroed; if unasked, only those without a
 * baseline. Unless that is CALIBRATED, `error` says which are left out and why.
 */
CalibrateResult rest_measure(Attachment *attachment, int64_t duration_ns, CalibrateMode mode,
                             Calibration *result, Error *error);
