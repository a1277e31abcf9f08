#include "reporter/sink.h"

#include "common/file.h"
#include "reporter/signals.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>

bool sink_open(Sink *sink, const char *path, int default_fd, bool replacing, Error *error)
{
    *sink = (Sink){.path = path, .fd = path ? -1 : default_fd};
    if (!path)
        return true;
    struct stat status;
    bool stream = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    if (replacing && !stream) {
        sink->replaced = file_resolve(path);
        AUTO_FREE char *directory = file_directory(sink->replaced);
        return access(directory, W_OK) == 0 || fail_errno(error, "cannot write %s", path);
    }
    sink->fd = open(path, O_WRONLY | O_CREAT | O_NOCTTY | O_CLOEXEC, 0666);
    return sink->fd >= 0 || fail_errno(error, "cannot write %s", path);
}

static bool write_all(int fd, const char *data, size_t size)
{
    bool would_block = false;
    while (size > 0) {
        /* Once asked to stop, do not hang on a pipe that nobody drains. */
        bool stopping = signals_stop_requested();
        if ((stopping || would_block) &&
            poll(&(struct pollfd){fd, POLLOUT, 0}, 1, stopping ? 1000 : -1) == 0) {
            errno = ETIMEDOUT;
            return false;
        }
        ssize_t written = write(fd, data, stopping ? MIN(size, PIPE_BUF) : size);
        would_block = written < 0 && errno == EAGAIN;
        if (written < 0 && errno != EINTR && !would_block)
            return false;
        data += MAX(written, 0);
        size -= (size_t)MAX(written, 0);
    }
    return true;
}

bool sink_flush(Sink *sink, Error *error)
{
    size_t size = sink->buffer.size;
    sink->buffer.size = 0;
    if (size == 0 || sink->reader_left)
        return true;
    bool first = !sink->used;
    sink->used = true;
    if (sink->replaced)
        return file_replace(sink->replaced, sink->buffer.data, size, false, error);
    /* EINVAL: not a regular file. */
    if (first && sink->path && ftruncate(sink->fd, 0) != 0 && errno != EINVAL)
        return fail_errno(error, "cannot write %s", sink->path);
    if (write_all(sink->fd, sink->buffer.data, size))
        return true;
    sink->reader_left = errno == EPIPE;
    return sink->reader_left ||
           fail_errno(error, "cannot write %s", sink->path ? sink->path : "the report");
}

void sink_close(Sink *sink)
{
    if (sink->replaced && sink->used)
        unlink(sink->replaced);
    free(sink->replaced);
    if (sink->path)
        close_descriptor(&sink->fd);
    buffer_free(&sink->buffer);
}
