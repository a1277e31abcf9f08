/* Where settings and calibrations live by default. Paths are newly allocated. */
#pragma once

#include "config/options.h"

#define SYSTEM_SETTINGS "/etc/dtop/dtop.conf"
#define SYSTEM_CALIBRATION "/var/lib/dtop/calibration.cfg"

/* By the XDG base directory rules. NULL for a user without a home. */
char *path_user_settings(void);
char *path_user_calibration(void);

/* Resolves a path written in `file`: "~/" is the home directory, and relative means beside it. */
char *path_relative_to(const char *file, const char *path);

/* Fails if `path`, the value of `option`, is a file that dtop keeps: a report would destroy it. */
bool path_check_writable(const Options *options, const char *option, const char *path,
                         Error *error);
