/* The parts of the live view. Each draws from line `top` in at most `lines`, and says how many it
 * took. */
#pragma once

#include "reporter/tui/screen.h"

/* The headings, the total, and each CPU in as much detail as fits. */
int pane_cpus(const Screen *screen, int top, int lines);

int pane_names(const Screen *screen, int top, int lines);
int pane_history(const Screen *screen, int top, int lines);
