/* --selftest: dtop and the kernel beside the truth, for loads whose cost is known. */
#pragma once

#include "reporter/output/sink.h"
#include "reporter/source/attachment.h"

/* Fails if dtop cannot be trusted on this machine. */
bool selftest(Attachment *attachment, const SetRequest *request, bool json, Sink *sink,
              Error *error);
