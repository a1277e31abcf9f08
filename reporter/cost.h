/* dtop -- COMMAND: what the whole machine spent on a command. */
#pragma once

#include "reporter/command.h"
#include "reporter/session.h"
#include "reporter/sink.h"

/* Returns the exit status: the command's, unless that is 0 and dtop itself failed. */
int cost_run(Session *session, const Commands *commands, Sink *sink, Error *error);
