/* A list of owned strings. */
#pragma once

#include "common/base.h"

#include <string.h>

/* Starts zeroed. */
typedef struct {
    char **all; /* ends with NULL, as argv does */
    uint32_t count;
} Words;

static inline void words_add(Words *words, const char *word)
{
    words->all = must(realloc(words->all, (words->count + 2) * sizeof *words->all));
    words->all[words->count++] = must(strdup(word));
    words->all[words->count] = NULL;
}

static inline void words_free(Words *words)
{
    for (uint32_t i = 0; i < words->count; i++)
        free(words->all[i]);
    free(words->all);
    *words = (Words){0};
}
