#include "reporter/bench/input.h"

#include "common/file.h"

#include <fcntl.h>
#include <limits.h>

enum { CHUNK = 64 << 10 };

bool input_open(Input *input, const char *path, bool repeats, Error *error)
{
    *input = INPUT_CLOSED;
    if (!path && !repeats)
        return true;
    /* Opening a FIFO waits for its writer, as a shell's redirection does. */
    input->fd = path ? open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC)
                     : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status) != 0)
        return fail_errno(error, "cannot read %s", path ? path : "the standard input");
    if (S_ISDIR(status.st_mode)) { /* as is the stand-in for a closed standard input */
        close_descriptor(&input->fd);
        return !path || fail(error, "--input %s is a directory", path);
    }
    input->start = lseek(input->fd, 0, SEEK_CUR);
    if (!repeats || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return true;
    input->untouched = S_ISFIFO(status.st_mode);
    input->spool_fd = file_open_scratch(error);
    return input->spool_fd >= 0;
}

void input_close(Input *input)
{
    input_end(input);
    close_descriptor(&input->fd);
    close_descriptor(&input->spool_fd);
}

bool input_begin(Input *input, int *fd, Error *error)
{
    *fd = input->fd;
    if (input->start >= 0)
        lseek(input->fd, input->start, SEEK_SET);
    if (input->spool_fd < 0)
        return true;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot create a pipe");
    *fd = input->run_fd = ends[0];
    input->feed_fd = ends[1];
    input->fed = input->lent = 0;
    if (input->untouched) /* It then has room again only once all of it has been read. */
        fcntl(input->feed_fd, F_SETPIPE_SZ, PIPE_BUF);
    fcntl(input->feed_fd, F_SETFL, O_NONBLOCK);
    return true;
}

static bool is_ready(int fd, short events)
{
    return poll(&(struct pollfd){fd, events, 0}, 1, 0) > 0;
}

/* True while the run has not taken what it was lent. What no run reads stays for whoever is next.
 */
static bool lend(Input *input, Wake *wake)
{
    if (input->lent <= 0)
        input->lent = tee(input->fd, input->feed_fd, PIPE_BUF, SPLICE_F_NONBLOCK);
    if (input->lent < 0 && errno == EAGAIN) {
        wake_on(wake, input->fd, POLLIN);
        return true;
    }
    if (input->lent > 0 && !is_ready(input->feed_fd, POLLOUT)) {
        wake_on(wake, input->feed_fd, POLLOUT);
        return true;
    }
    input->untouched = false;
    input->fed = MAX(input->lent, 0);
    fcntl(input->feed_fd, F_SETPIPE_SZ, CHUNK);
    return false;
}

static bool spool_more(Input *input, char *chunk, size_t size, Error *error)
{
    ssize_t length = read(input->fd, chunk, size);
    if (length < 0)
        return errno == EINTR || errno == EAGAIN || fail_errno(error, "cannot read the input");
    input->ended = length == 0;
    input->spooled += length;
    errno = ENOSPC;
    return write(input->spool_fd, chunk, (size_t)length) == length ||
           fail_errno(error, "cannot keep a copy of the input for the next run");
}

bool input_feed(Input *input, Wake *wake, Error *error)
{
    static char chunk[CHUNK];
    if (input->feed_fd < 0 || (input->untouched && lend(input, wake)))
        return true;
    if (input->fed >= input->spooled && !input->ended && is_ready(input->fd, POLLIN) &&
        !spool_more(input, chunk, sizeof chunk, error))
        return false;
    ssize_t length =
        input->fed < input->spooled ? pread(input->spool_fd, chunk, sizeof chunk, input->fed) : 0;
    ssize_t written = length > 0 ? write(input->feed_fd, chunk, (size_t)length) : 0;
    input->fed += MAX(written, 0);

    if (input->fed < input->spooled)
        wake_on(wake, input->feed_fd, POLLOUT);
    else if (!input->ended)
        wake_on(wake, input->fd, POLLIN);
    else
        close_descriptor(&input->feed_fd);
    return true;
}

void input_end(Input *input)
{
    close_descriptor(&input->run_fd);
    close_descriptor(&input->feed_fd);
}
