#include "reporter/output/sink.h"

#include "common/file.h"
#include "common/filename.h"

#include <fcntl.h>

/* How a file that an earlier dtop left begins. */
#define OWN_METRICS "# HELP dtop_"

static bool cannot_write(const Sink *sink, Error *error)
{
    return fail_errno(error, "cannot write %s", sink->name);
}

/* Shares the descriptor's position, so that our text follows whatever else is written there. */
static bool share_descriptor(Sink *sink, int fd, Error *error)
{
    sink->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    errno = EBADF;
    return (sink->fd >= 0 && (fcntl(sink->fd, F_GETFL) & O_ACCMODE) != O_RDONLY) ||
           cannot_write(sink, error);
}

static bool open_for_appending(Sink *sink, const char *path, int flags, Error *error)
{
    sink->fd = open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC | flags, 0666);
    return sink->fd >= 0 || cannot_write(sink, error);
}

/* The standard output or error that is redirected to the file, or -1. */
static int redirected_to(const struct stat *file)
{
    struct stat status;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &status) == 0 && file_same_inode(&status, file))
            return fd;
    return -1;
}

bool sink_open(Sink *sink, const char *path, int default_fd, SinkKind file_kind, Error *error)
{
    *sink = (Sink){.name = path ? path : "the report", .fd = -1};
    if (!path)
        return share_descriptor(sink, default_fd, error);
    sink->target = file_resolve(path);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    int fd = -1;
    bool names_descriptor = file_names_descriptor(sink->target, &fd);
    if (fd < 0 && exists)
        fd = redirected_to(&status);
    if (fd >= 0)
        return share_descriptor(sink, fd, error);
    if (names_descriptor || (exists && !S_ISREG(status.st_mode)))
        return open_for_appending(sink, path, 0, error);

    sink->kind = file_kind;
    if (file_kind == SINK_REPLACE) {
        AUTO_FREE char *directory = file_directory(sink->target);
        AUTO_CLOSE int old = open(path, O_RDONLY | O_CLOEXEC);
        char start[sizeof OWN_METRICS] = "";
        sink->keep = exists && status.st_size > 0 &&
                     (read(old, start, sizeof start - 1) < 0 || strcmp(start, OWN_METRICS) != 0);
        return (access(directory, W_OK) == 0 && (!exists || access(path, W_OK) == 0)) ||
               cannot_write(sink, error);
    }
    if (!open_for_appending(sink, sink->target, exists ? 0 : O_CREAT | O_EXCL, error))
        return false;
    if (!exists)
        fstat(sink->fd, &sink->made);
    return true;
}

/* Gives up the old contents only after the new ones have been shown to fit behind them. */
static bool overwrite(Sink *sink, size_t size)
{
    off_t old_size = lseek(sink->fd, 0, SEEK_END);
    if (!file_write_all(sink->fd, sink->buffer.data, size)) {
        int cause = errno;
        if (ftruncate(sink->fd, old_size) == 0)
            errno = cause;
        return false;
    }
    sink->made.st_ino = 0;
    return old_size == 0 ||
           (ftruncate(sink->fd, 0) == 0 && file_write_all(sink->fd, sink->buffer.data, size));
}

bool sink_flush(Sink *sink, Error *error)
{
    size_t size = sink->buffer.size;
    sink->buffer.size = 0;
    if (size == 0 || sink->reader_left)
        return true;
    if (sink->kind == SINK_REPLACE)
        return file_replace(sink->target, sink->buffer.data, size, false, &sink->made, error);
    bool written = sink->kind == SINK_OVERWRITE && !sink->has_result
                       ? overwrite(sink, size)
                       : file_write_all(sink->fd, sink->buffer.data, size);
    sink->has_result |= written;
    sink->reader_left = !written && errno == EPIPE;
    return written || sink->reader_left || cannot_write(sink, error);
}

bool sink_flush_frame(Sink *sink, Error *error)
{
    return (sink->kind != SINK_STREAM && !sink->has_result) || sink_flush(sink, error);
}

void sink_close(Sink *sink)
{
    struct stat status;
    if (sink->made.st_ino && !sink->keep && lstat(sink->target, &status) == 0 &&
        file_same_inode(&status, &sink->made) && status.st_size == sink->made.st_size)
        unlink(sink->target);
    free(sink->target);
    close_descriptor(&sink->fd);
    buffer_free(&sink->buffer);
}
