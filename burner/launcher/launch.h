/* Starting a set of burners and running it to its end, in the foreground or as a daemon. */
#pragma once

#include "config/options.h"

/* Returns the exit status. */
int launch(const Options *options, Error *error);
