/* What dtop and dtop-report share: choosing the job from the options, and giving it its own. */
#pragma once

#include "config/options.h"
#include "reporter/cli/monitor.h"

/* Returns the exit status. `view` is NULL where there is no live view to be had. */
int jobs_run(const Options *options, View *view, Error *error);

/* Whether the options leave room for the live view. */
bool jobs_allow_view(const Options *options);
