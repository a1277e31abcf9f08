/* Where a path leads: through links, to a descriptor, or to the same file as another. */
#pragma once

#include "common/base.h"

#include <sys/stat.h>

/*
 * Follows symbolic links, even to a file that does not exist yet, but not out of /proc/PID/fd.
 * Newly allocated.
 */
char *file_resolve(const char *path);

/* Whether a resolved path is an entry of /proc/PID/fd. If PID is ours, *fd is its number. */
bool file_names_descriptor(const char *path, int *fd);

static inline bool file_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether two paths lead to one file, or would once it is created. */
bool file_same(const char *a, const char *b);

/* Returns the directory part of a path, newly allocated. */
char *file_directory(const char *path);
