/* What dtop and dtop-report share: choosing the job from the options, and running it. */
#pragma once

#include "reporter/session.h"

/* A full-screen view in place of lines. */
typedef struct {
    bool (*available)(void);
    bool (*run)(Session *session, Error *error);
} View;

/* Returns the exit status. `view` may be NULL. */
int reporter_run(const Options *options, const View *view, Error *error);
