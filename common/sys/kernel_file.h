/* A file of /proc or /sys that is kept open, and read whole again and again. */
#pragma once

#include "common/base.h"

typedef struct {
    int fd; /* -1 if it could not be opened; it then reads as empty */
    char *text;
    size_t capacity;
    bool in_pieces; /* the kernel writes it a record at a time, so a short read is not the end */
} KernelFile;

/* `path` may be NULL. Sets errno on failure. */
KernelFile kernel_file_open(const char *path);

/* The same, but leaves closed a file that lxcfs makes up: that renumbers CPUs, and a read wakes a
 * daemon. */
KernelFile kernel_file_open_genuine(const char *path);
bool kernel_file_is_made_up(const char *path);

void kernel_file_close(KernelFile *file);

/* Sets errno on failure. */
bool kernel_file_read(KernelFile *file);
