#include "reporter/bench/capture.h"

#include "common/file.h"

#include <math.h>
#include <string.h>

bool capture_open(Capture *capture, Error *error)
{
    return (capture->fds[0] = file_open_scratch(error)) >= 0 &&
           (capture->fds[1] = file_open_scratch(error)) >= 0;
}

void capture_close(Capture *capture)
{
    close_descriptor(&capture->fds[0]);
    close_descriptor(&capture->fds[1]);
}

double capture_match(const char *line, const regex_t *pattern)
{
    regmatch_t parts[2];
    if (regexec(pattern, line, 2, parts, 0) != 0)
        return NAN;
    const regmatch_t *part = &parts[parts[1].rm_so >= 0];
    AUTO_FREE char *text = must(strndup(line + part->rm_so, (size_t)(part->rm_eo - part->rm_so)));
    char *to = text;
    const char *at = text + strcspn(text, "0123456789");
    /* ".5" is a half, but "done...5" and "no.5" are not. */
    if (*at && at > text && at[-1] == '.' && (at == text + 1 || at[-2] == ' '))
        at--;
    for (; *at; at++)
        if (*at != ',' || strspn(at + 1, "0123456789") != 3)
            *to++ = *at;
    *to = '\0';
    return *text ? strtod(text, NULL) : NAN;
}

/* A line that is longer than a chunk is looked at in pieces. */
static double pass_on(int from_fd, int to_fd, const regex_t *pattern, double count)
{
    static char chunk[(64 << 10) + 1];
    ssize_t length = 0;
    for (off_t offset = 0; (length = pread(from_fd, chunk, sizeof chunk - 1, offset)) > 0;
         offset += length) {
        const char *last = memrchr(chunk, '\n', (size_t)length);
        length = last ? last + 1 - chunk : length;
        file_write_all(to_fd, chunk, (size_t)length);
        chunk[length] = '\0';
        for (const char *at = chunk; isnan(count) && at < chunk + length; at += strlen(at) + 1)
            count = capture_match(at, pattern);
    }
    return ftruncate(from_fd, 0) == 0 ? count : NAN;
}

double capture_finish(const Capture *capture, const regex_t *pattern)
{
    double count = pass_on(capture->fds[0], STDOUT_FILENO, pattern, NAN);
    return pass_on(capture->fds[1], STDERR_FILENO, pattern, count);
}
