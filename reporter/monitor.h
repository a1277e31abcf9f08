/* The line-by-line reports: readings on an interval, and the result of -c. */
#pragma once

#include "reporter/session.h"
#include "reporter/sink.h"

bool monitor_readings(Session *session, Sink *sink, Error *error);
bool monitor_calibration(Session *session, Sink *sink, Error *error);
