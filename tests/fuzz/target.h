/* The fuzz target, for libFuzzer and for replaying its corpus. Aborts on a broken promise. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The first byte picks the parser, and the rest is its input. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
