/* Members of a JSON object from a file, checked for their type and range. */
#pragma once

#include "common/error.h"

#include <jansson.h>

/* Times in nanoseconds, and the sum of two, must fit 64 bits. */
#define MOST_SECONDS 4.6e9
#define MOST_FIGURE 1e15

/* NAN for null or no such member. */
bool field_optional(const json_t *object, const char *key, double least, double most, double *value,
                    Error *error);
bool field_required(const json_t *object, const char *key, double least, double most, double *value,
                    Error *error);

/* Empty if it is no string. */
const char *field_text(const json_t *object, const char *key);
void field_copy_printable(const json_t *object, const char *key, char *to, size_t size);

/* The place of its text among `names`, or `count` if it is none of them. */
size_t field_choice(const json_t *object, const char *key, const char *const *names, size_t count);

/* To the microsecond. */
int64_t field_to_ns(double seconds);
