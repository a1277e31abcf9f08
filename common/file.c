#include "common/file.h"

#include "common/filename.h"
#include "common/signals.h"
#include "common/wait.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>

void file_read_value(const char *directory, const char *name, char *value, size_t size)
{
    AUTO_FREE char *path = text_format("%s/%s", directory, name);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, value, size - 1);
    if (length > 0 && value[length - 1] == '\n')
        length--;
    value[MAX(length, 0)] = '\0';
}

bool file_write_value(const char *directory, const char *name, const char *value)
{
    AUTO_FREE char *path = text_format("%s/%s", directory, name);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && write(fd, value, strlen(value)) >= 0;
}

bool file_read(const char *path, size_t limit, char **text, size_t *size, Error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return fail_errno(error, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s is %s, not a regular file", path,
                    S_ISDIR(status.st_mode)    ? "a directory"
                    : S_ISFIFO(status.st_mode) ? "a FIFO"
                                               : "a device");
    if ((size_t)status.st_size > limit)
        return fail(error, "%s is too large: the limit is %zu MiB", path, limit >> 20);
    *text = must(malloc((size_t)status.st_size + 1));
    ssize_t length = read(fd, *text, (size_t)status.st_size);
    if (length < 0)
        return fail_errno(error, "cannot read %s", path);
    (*text)[length] = '\0';
    *size = (size_t)length;
    return true;
}

bool file_write_all(int fd, const char *data, size_t size)
{
    enum { PATIENCE_MS = 1000 };
    bool would_block = false;
    while (size > 0) {
        /* Once asked to stop, do not hang on a pipe that nobody drains. */
        bool stopping = signals_stop_requested();
        if ((stopping || would_block) &&
            poll(&(struct pollfd){fd, POLLOUT, 0}, 1, stopping ? PATIENCE_MS : -1) == 0) {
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

static bool write_and_close(int fd, const char *data, size_t size, bool durable,
                            struct stat *status)
{
    bool written =
        file_write_all(fd, data, size) && (!durable || fsync(fd) == 0) && fstat(fd, status) == 0;
    int cause = errno;
    bool closed = close(fd) == 0;
    if (!written)
        errno = cause;
    return written && closed;
}

bool file_replace(const char *path, const char *data, size_t size, bool durable, struct stat *made,
                  Error *error)
{
    AUTO_FREE char *target = file_resolve(path);
    struct stat old = {.st_mode = S_IFREG | 0644};
    if (lstat(target, &old) == 0 && !S_ISREG(old.st_mode))
        return fail(error, "cannot replace %s: not a regular file", path);

    AUTO_FREE char *temporary = text_format("%s.XXXXXX", target);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "cannot write %s", path);
    fchmod(fd, old.st_mode & 0777);
    struct stat status;
    if (write_and_close(fd, data, size, durable, &status) && rename(temporary, target) == 0) {
        if (made)
            *made = status;
        return true;
    }
    error_set(error, errno, "cannot write %s", path);
    unlink(temporary);
    return false;
}

int file_lock_directory(const char *path, Error *error)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (Wait wait = wait_up_to(10 * NS_PER_S); fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0;)
        if (errno != EWOULDBLOCK || !wait_more(&wait))
            close_descriptor(&fd);
    if (fd < 0 && errno == EWOULDBLOCK)
        error_set(error, 0, "another process has held the lock on %s for 10 s; 'lslocks' names it",
                  path);
    else if (fd < 0)
        error_set(error, errno, "cannot lock %s", path);
    return fd;
}

int file_open_scratch(Error *error)
{
    const char *chosen = getenv("TMPDIR");
    const char *directory = chosen && *chosen ? chosen : P_tmpdir;
    int fd = open(directory, O_TMPFILE | O_RDWR | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0)
        error_set(error, errno, "cannot make a temporary file in %s", directory);
    return fd;
}
