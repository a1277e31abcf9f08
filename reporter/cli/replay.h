/* The job of --replay. */
#pragma once

#include "reporter/cli/monitor.h"
#include "reporter/source/replay.h"

bool replay(const ReplayRequest *request, const MonitorOptions *options, Error *error);
