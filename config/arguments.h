/* The command line. */
#pragma once

#include "config/options.h"

/* Fills `options` from argv and refuses combinations that make no sense. */
bool arguments_parse(Options *options, int argc, char **argv, Error *error);
