/* --selftest: dtop and the kernel beside the truth, for loads whose cost is known. */
#pragma once

#include "reporter/session.h"
#include "reporter/sink.h"

/* Fails if dtop cannot be trusted on this machine. */
bool selftest(Session *session, Sink *sink, Error *error);
