/* An error that carries its cause up to main, and the one way to print a message. */
#pragma once

#include "common/base.h"

enum { EXIT_MISUSE = 2, EXIT_EXCEEDED = 3, EXIT_UNDECIDED = 4 };

typedef struct {
    char text[1024];
} Error;

/* `cause` is an errno value or 0. The macros are false: a failure reads `return fail(...)`. */
void error_set(Error *error, int cause, const char *format, ...) PRINTF_LIKE(3);
#define fail(error, ...) (error_set(error, 0, __VA_ARGS__), false)
#define fail_errno(error, ...) (error_set(error, errno, __VA_ARGS__), false)

/* Puts "CONTEXT: " before the message that is there. */
#define fail_within(error, format, ...) fail(error, format ": %s", __VA_ARGS__, (error)->text)

/* Prints one line on stderr, after the program's name. */
void complain(const char *format, ...) PRINTF_LIKE(1);

/* Flushes stdout and fails if anything written to it was lost. */
bool finish_stdout(Error *error);
