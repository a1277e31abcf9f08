/* The job of showing what running burners measure. */
#pragma once

#include "reporter/cli/monitor.h"
#include "reporter/source/attachment.h"

/* The attachment's run gives the interval, the basis and the baselines. */
bool watch(Attachment *attachment, const MonitorOptions *options, Error *error);
