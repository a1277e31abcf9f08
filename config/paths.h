/* Where settings and calibrations live by default. Paths are newly allocated. */
#pragma once

#define SYSTEM_SETTINGS "/etc/dtop/dtop.conf"
#define SYSTEM_CALIBRATION "/var/lib/dtop/calibration.cfg"

/* By the XDG base directory rules. NULL for a user without a home. */
char *path_user_settings(void);
char *path_user_calibration(void);

/* Resolves a path written in `file`: "~/" is the home directory, and relative means beside it. */
char *path_relative_to(const char *file, const char *path);
