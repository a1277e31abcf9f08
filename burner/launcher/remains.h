/* The cgroups that launchers make: holding one, and removing it or what killed launchers left. */
#pragma once

#include "common/error.h"

/*
 * Makes and holds TOP/dtop.NAME.NUMBER, after removing all such groups that nobody holds. Returns
 * its directory, newly allocated, or NULL. The hold is a lock on *hold_fd, which shows across pid
 * namespaces.
 */
char *remains_make_cgroup(const char *top, const char *name, int *hold_fd);

/* Removes a cgroup that a launcher made, giving killed burners a moment to leave it. */
void remains_remove_cgroup(const char *directory);
