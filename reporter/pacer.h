/* A drift-free interval: waits end on a fixed grid, and missed ones are not made up for. */
#pragma once

#include "common/error.h"

typedef struct {
    int timer_fd;
    int64_t interval_ns;
    int64_t last_ns;
} Pacer;

typedef enum {
    PACE_DUE,
    PACE_STOP,  /* a signal asks us to finish */
    PACE_WOKEN, /* by the other descriptor, another signal, or to look around in a long wait */
} Pace;

bool pacer_open(Pacer *pacer, Error *error);
void pacer_close(Pacer *pacer);

/* The grid begins now. */
void pacer_start(Pacer *pacer, int64_t interval_ns);

/* `wake_fd` may be -1. */
Pace pacer_wait(Pacer *pacer, int wake_fd);
