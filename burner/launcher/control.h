/* --status and --stop: acting on a set that another process runs. */
#pragma once

#include "config/options.h"

bool control_status(const Options *options, Error *error);
bool control_stop(const Options *options, Error *error);
