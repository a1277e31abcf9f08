#include "reporter/source/marks.h"

#include "common/filename.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#define OPEN_FLAGS (O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

bool marks_open(Marks *marks, const char *path, Error *error)
{
    *marks = MARKS_CLOSED;
    bool made = mkfifo(path, 0666) == 0;
    struct stat status;
    if ((!made && errno != EEXIST) || stat(path, &status) != 0)
        return fail_errno(error, "cannot make the FIFO %s", path);
    if (!S_ISFIFO(status.st_mode))
        return fail(error, "%s is there already, and is no FIFO; remove it or name another", path);
    marks->made = made ? status : marks->made;
    AUTO_FREE char *here = *path == '/' ? NULL : getcwd(NULL, 0);
    marks->path = here ? text_format("%s/%s", here, path) : must(strdup(path));
    marks->fd = open(path, OPEN_FLAGS);
    return marks->fd >= 0 || fail_errno(error, "cannot read the FIFO %s", path);
}

void marks_close(Marks *marks)
{
    struct stat status;
    if (marks->made.st_ino && lstat(marks->path, &status) == 0 &&
        file_same_inode(&status, &marks->made))
        unlink(marks->path);
    close_descriptor(&marks->fd);
    free(marks->path);
}

static const char *finish_line(Marks *marks)
{
    char *start = marks->line;
    size_t length = marks->length;
    marks->length = 0;
    while (length > 0 && isspace((unsigned char)start[length - 1]))
        length--;
    start[length] = '\0';
    if (strncmp(start, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        start += strlen(BYTE_ORDER_MARK);
    start += strspn(start, " \t");
    text_make_printable(start);
    return start;
}

/* Once the last writer has left, a descriptor reports that for ever. A new one waits again. */
static void await_next_writer(Marks *marks)
{
    AUTO_FREE char *path = text_format("/proc/self/fd/%d", marks->fd);
    int fd = open(path, OPEN_FLAGS);
    close_descriptor(&marks->fd);
    marks->fd = fd;
}

void marks_read(Marks *marks, void (*take)(void *context, const char *name), void *context)
{
    static char text[64 << 10];
    ssize_t length = read(marks->fd, text, sizeof text);
    for (ssize_t i = 0; i < length; i++)
        if (text[i] == '\n')
            take(context, finish_line(marks));
        else if (marks->length + 1 < sizeof marks->line)
            marks->line[marks->length++] = (char)(text[i] ? text[i] : '?');
    if (length == 0 && marks->length > 0)
        take(context, finish_line(marks));
    if (length == 0)
        await_next_writer(marks);
}
