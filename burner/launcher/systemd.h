/* Asking systemd, which owns the cgroup tree where it runs, for a place in an idle slice. */
#pragma once

#include "common/base.h"

#include <sys/types.h>

bool systemd_is_running(void);

/* Moves processes into a new scope in dtop.slice. Both go away by themselves when empty. */
bool systemd_adopt(const pid_t *pids, uint32_t count);
