/* --per-match: keeps a run's output, finds the count of operations in it, and passes it on. */
#pragma once

#include "common/error.h"

#include <regex.h>

typedef struct {
    int fds[2]; /* nameless files for the standard output and error; -1 while closed */
} Capture;

#define CAPTURE_CLOSED ((Capture){{-1, -1}})

bool capture_open(Capture *capture, Error *error);
void capture_close(Capture *capture);

/* After a run. The number in the first match, or in its first group; NAN without one. */
double capture_finish(const Capture *capture, const regex_t *pattern);

/* The same in one line. Commas may part thousands. */
double capture_match(const char *line, const regex_t *pattern);
