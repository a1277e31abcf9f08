#include "reporter/source/lines.h"

#include "common/file.h"
#include "common/signals.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

enum { CHUNK = 64 << 10 };

bool lines_open(Lines *lines, const char *path, bool may_go_back, Error *error)
{
    bool standard = strcmp(path, "-") == 0;
    *lines = (Lines){.name = standard ? "standard input" : path, .spool_fd = -1};
    lines->fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                         : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (lines->fd < 0)
        return fail_errno(error, "cannot read %s", lines->name);
    if (isatty(lines->fd))
        return fail(error, "%s is a terminal; name a recording, or pipe one in", lines->name);
    off_t offset = lseek(lines->fd, 0, SEEK_CUR);
    lines->seekable = offset >= 0;
    lines->next.offset = MAX(offset, 0);
    if (lines->seekable || !may_go_back)
        return true;
    lines->spool_fd = file_open_scratch(error);
    return lines->spool_fd >= 0;
}

void lines_close(Lines *lines)
{
    close_descriptor(&lines->fd);
    close_descriptor(&lines->spool_fd);
    buffer_free(&lines->buffer);
}

static ssize_t read_chunk(const Lines *lines, char *to, off_t offset)
{
    if (lines->seekable)
        return pread(lines->fd, to, CHUNK, offset);
    ssize_t length = lines->spool_fd < 0 ? 0 : pread(lines->spool_fd, to, CHUNK, offset);
    if (length != 0)
        return length;
    length = read(lines->fd, to, CHUNK);
    errno = length > 0 ? ENOSPC : errno;
    return length > 0 && lines->spool_fd >= 0 &&
                   write(lines->spool_fd, to, (size_t)length) != length
               ? -1
               : length;
}

bool lines_read(Lines *lines, Line *line, Error *error)
{
    Buffer *buffer = &lines->buffer;
    size_t size = buffer->size - lines->start;
    const char *end = size ? memchr(buffer->data + lines->start, '\n', size) : NULL;
    lines->next.number++;
    for (ssize_t length = 1; !end && length != 0 && !signals_stop_requested();) {
        if (size > LINE_LIMIT) {
            error_set(error, 0, "the line is longer than the limit of %d MiB", LINE_LIMIT >> 20);
            return lines_blame(lines, error);
        }
        if (lines->start)
            memmove(buffer->data, buffer->data + lines->start, size);
        lines->start = 0;
        buffer->size = size;
        if (size + CHUNK > buffer->capacity)
            buffer_grow(buffer, CHUNK);
        length = read_chunk(lines, buffer->data + size, lines->next.offset + (off_t)size);
        if (length < 0 && errno != EINTR)
            return fail_errno(
                error, errno == ENOSPC ? "cannot keep a copy of %s in TMPDIR" : "cannot read %s",
                lines->name);
        end = memchr(buffer->data + size, '\n', (size_t)MAX(length, 0));
        buffer->size = size += (size_t)MAX(length, 0);
    }
    const char *text = size ? buffer->data + lines->start : NULL;
    *line = (Line){text, end ? (size_t)(end - text) : size, end};
    lines->next.number -= !text;
    lines->start += line->size + line->terminated;
    lines->next.offset += (off_t)(line->size + line->terminated);
    return true;
}

void lines_go_back(Lines *lines, LinePosition position)
{
    lines->next = position;
    lines->start = lines->buffer.size = 0;
}

bool lines_blame(const Lines *lines, Error *error)
{
    return fail_within(error, "%s:%" PRIu64, lines->name, lines->next.number);
}
