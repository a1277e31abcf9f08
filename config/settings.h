/* The settings file, dtop.conf. */
#pragma once

#include "config/options.h"

/*
 * Reads --config, else the user's file, else the system's, into the options that the command line
 * left alone. Every key is checked, whichever command it is for.
 */
bool settings_load(Options *options, Error *error);
