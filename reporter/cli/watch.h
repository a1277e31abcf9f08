/* The job of showing what running burners measure. */
#pragma once

#include "reporter/cli/monitor.h"
#include "reporter/source/attachment.h"
#include "reporter/source/marks.h"

/* The attachment's run says what to measure. `marks` may be NULL. Returns the exit status. */
int watch(Attachment *attachment, const MonitorOptions *options, Marks *marks, Error *error);
