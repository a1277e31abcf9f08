/* --marks: a FIFO into which any number of writers, one after another or together, put lines. */
#pragma once

#include "common/error.h"
#include "reporter/model/events.h"

#include <sys/stat.h>

typedef struct {
    char *path; /* absolute */
    int fd;
    struct stat made; /* st_ino is 0 unless we made the FIFO */
    char line[PHASE_NAME_SIZE];
    size_t length; /* of the line so far; what does not fit is dropped */
} Marks;

#define MARKS_CLOSED ((Marks){.fd = -1})

/* Makes the FIFO if it is absent. To be closed whatever the result, which removes it again. */
bool marks_open(Marks *marks, const char *path, Error *error);
void marks_close(Marks *marks);

/* Passes on the lines of one pipeful at most, trimmed and printable. Never waits. */
void marks_read(Marks *marks, void (*take)(void *context, const char *name), void *context);
