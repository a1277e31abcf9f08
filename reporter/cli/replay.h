/* The job of --replay. */
#pragma once

#include "reporter/cli/monitor.h"
#include "reporter/source/replay.h"

/* Returns the exit status. */
int replay(const ReplayRequest *request, const MonitorOptions *options, Error *error);
