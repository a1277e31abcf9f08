/*
 * Screens the text of a libconfig file for what libconfig would misread in silence, or take too
 * long over: integers that wrap, a comment or string left open, and sheer size.
 */
#pragma once

#include "common/error.h"

/* A calibration of 8,192 CPUs has about 50,000 items, nested 2 deep. */
enum {
    LIMIT_KEYS_IN_GROUP = 100, /* libconfig takes quadratic time over them */
    LIMIT_LIST_LENGTH = 8192,
    LIMIT_ITEMS = 100000,
    LIMIT_NESTING = 8,
    LIMIT_STRING_BYTES = 64 << 10, /* all strings together */
};

/* What has been counted so far. Starts zeroed. */
typedef struct {
    unsigned depth, items;
    unsigned keys[LIMIT_NESTING + 1], commas[LIMIT_NESTING + 1];
    size_t string_bytes;
} Screening;

/* Returns the end of the token at `at`, or NULL with an error. */
const char *screen_token(Screening *screening, const char *at, Error *error);
