#include "common/file.h"

#include "common/wait.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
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

static bool write_and_close(int fd, const char *data, size_t size, bool durable,
                            struct stat *status)
{
    FILE *stream = must(fdopen(fd, "w"));
    bool written = fwrite(data, 1, size, stream) == size && fflush(stream) == 0 &&
                   (!durable || fsync(fd) == 0) && fstat(fd, status) == 0;
    int cause = errno;
    bool closed = fclose(stream) == 0;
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

static const char *last_component(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool file_names_descriptor(const char *path, int *fd)
{
    AUTO_FREE char *directory = file_directory(path);
    AUTO_FREE char *real = realpath(directory, NULL);
    if (!real || fnmatch("/proc/*/fd", real, 0) != 0)
        return false;
    AUTO_FREE char *self = realpath("/proc/self", NULL);
    char *end = NULL;
    long number = strtol(last_component(path), &end, 10);
    if (self && strncmp(real, self, strlen(self)) == 0 && real[strlen(self)] == '/' &&
        end > last_component(path) && !*end && number <= INT_MAX)
        *fd = (int)number;
    return true;
}

bool file_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return file_same_inode(&first, &second);
    AUTO_FREE char *target_a = file_resolve(a);
    AUTO_FREE char *target_b = file_resolve(b);
    AUTO_FREE char *directory_a = file_directory(target_a);
    AUTO_FREE char *directory_b = file_directory(target_b);
    return strcmp(last_component(target_a), last_component(target_b)) == 0 &&
           stat(directory_a, &first) == 0 && stat(directory_b, &second) == 0 &&
           file_same_inode(&first, &second);
}

char *file_resolve(const char *path)
{
    enum { MOST_LINKS = 40 };
    char *resolved = must(strdup(path));
    char link[PATH_MAX];
    for (int hops = 0; hops < MOST_LINKS; hops++) {
        ssize_t length = readlink(resolved, link, sizeof link - 1);
        if (length < 0 || file_names_descriptor(resolved, &(int){0}))
            break;
        link[length] = '\0';
        AUTO_FREE char *directory = file_directory(resolved);
        free(resolved);
        resolved = *link == '/' ? must(strdup(link)) : text_format("%s/%s", directory, link);
    }
    return resolved;
}

char *file_directory(const char *path)
{
    AUTO_FREE char *copy = must(strdup(path));
    return must(strdup(dirname(copy)));
}

int file_lock_directory(const char *path, Error *error)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (Wait wait = wait_up_to(10 * NS_PER_S); fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0;)
        if (errno != EWOULDBLOCK || !wait_more(&wait))
            close_descriptor(&fd);
    if (fd < 0)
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
