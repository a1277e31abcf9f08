/* The frame of each command's main: options, settings, --help, and errors turned into messages. */
#pragma once

#include "config/options.h"

/* Returns the exit status, and fills `error` if there is something to say. */
typedef int ProgramBody(const Options *options, Error *error);

int program_main(Program program, int argc, char **argv, ProgramBody *body);
