/* Reading and writing files, and the locks and scratch files that go with it. */
#pragma once

#include "common/error.h"

#include <sys/stat.h>

/* Reads the start of a kernel file, without its last newline. Empty if it cannot be read. */
void file_read_value(const char *directory, const char *name, char *value, size_t size);

/* Writes to a kernel file. Sets errno on failure. */
bool file_write_value(const char *directory, const char *name, const char *value);

/* Reads a regular file of at most `limit` bytes and adds a NUL. Never blocks on a FIFO. */
bool file_read(const char *path, size_t limit, char **text, size_t *size, Error *error);

/* To any descriptor, blocking or not. Sets errno on failure. */
bool file_write_all(int fd, const char *data, size_t size);

/*
 * Replaces a regular file so that a reader, a kill or a full disk finds the old one or the new,
 * whole. With `durable`, that holds across a power cut too. Follows a symbolic link.
 * On success, `made` (or NULL) describes the new file.
 */
bool file_replace(const char *path, const char *data, size_t size, bool durable, struct stat *made,
                  Error *error);

/* A nameless file in TMPDIR, open for reading and appending; or -1. */
int file_open_scratch(Error *error);

/* Takes flock(LOCK_EX) on a directory, waiting up to 10 s. Returns the descriptor, or -1. */
int file_lock_directory(const char *path, Error *error);
