/* Storing a calibration without losing what is there. */
#pragma once

#include "config/calibration.h"

typedef enum {
    STORE_ADD,     /* only fill in CPUs that the file lacks; refuse another machine's file */
    STORE_REPLACE, /* overwrite the measured CPUs, or the whole file if it does not fit */
} StoreMode;

/* Merges under a lock and replaces atomically. A file that does not load is left alone. */
bool calibration_store(const Calibration *measured, const char *path, StoreMode mode, Error *error);
