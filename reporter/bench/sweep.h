/* -L: parameters with lists of values, and putting those values into words and shell lines. */
#pragma once

#include "common/error.h"
#include "common/words.h"

enum { MOST_COMMANDS = 1000, MOST_PARAMETERS = 8 };

typedef struct {
    char *name;
    Words values;
} Parameter;

/* Starts zeroed. Its combinations are numbered from 0, the last parameter changing fastest. */
typedef struct {
    Parameter parameters[MOST_PARAMETERS];
    uint32_t count;
} Sweep;

/* "NAME=1,5,9" or "NAME=1..9". A backslash keeps a comma in a value. */
bool sweep_add(Sweep *sweep, const char *text, Error *error);
void sweep_free(Sweep *sweep);

uint32_t sweep_combinations(const Sweep *sweep);
const char *sweep_value(const Sweep *sweep, uint32_t combination, uint32_t parameter);

/* Replaces each {NAME}. For a shell, so that a value stays text and one word. NULL stays NULL. */
char *sweep_expand(const Sweep *sweep, uint32_t combination, const char *text, bool for_shell);

/* The word as a shell would need it; newly allocated. */
char *shell_quote(const char *word);
