/* cmocka, with the few helpers that the unit tests share. */
#pragma once

#include "common/error.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#undef fail
#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN(...) return cmocka_run_group_tests(((struct CMUnitTest[]){__VA_ARGS__}), NULL, NULL)
#define CASE cmocka_unit_test

enum { PROPERTY_ROUNDS = 2000 };

static inline void assert_near(double value, double expected, double margin)
{
    if (!(fabs(value - expected) <= margin))
        fail_msg("%.6f is not within %g of %.6f", value, margin, expected);
}

static inline void assert_mentions(const Error *error, const char *part)
{
    if (!strstr(error->text, part))
        fail_msg("'%s' lacks '%s'", error->text, part);
}

/* xorshift64 with a fixed seed, so that a failure repeats. */
static inline uint64_t random_bits(void)
{
    static uint64_t bits = 0x9e3779b97f4a7c15;
    bits ^= bits << 13;
    bits ^= bits >> 7;
    bits ^= bits << 17;
    return bits;
}

static inline int64_t random_below(int64_t limit)
{
    return (int64_t)(random_bits() % (uint64_t)limit);
}

/* Writes a file in the test's own directory. Returns its path, newly allocated. */
static inline char *scratch_file(const char *name, const char *text)
{
    char *path = text_format("%s/%s", getenv("TEST_TMPDIR"), name);
    FILE *stream = must(fopen(path, "w"));
    fputs(text, stream);
    fclose(stream);
    return path;
}
