#include "burner/launcher/remains.h"

#include "common/file.h"
#include "common/sys/cgroup.h"
#include "common/wait.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/file.h>

void remains_remove_cgroup(const char *directory)
{
    Wait wait = wait_up_to(2 * NS_PER_S);
    while (cgroup_exists(directory) && rmdir(directory) != 0 && errno == EBUSY && wait_more(&wait))
        continue;
}

/* -1 if another launcher holds it. */
static int hold(const char *directory)
{
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0)
        close_descriptor(&fd);
    return fd;
}

/* The kernel removes no group that still has a process. */
static void sweep(const char *top)
{
    AUTO_FREE char *pattern = text_format("%s/dtop.*.[0-9]*", top);
    CLEANUP(globfree) glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *number = strrchr(found.gl_pathv[i], '.') + 1;
        AUTO_CLOSE int fd = number[strspn(number, "0123456789")] ? -1 : hold(found.gl_pathv[i]);
        if (fd >= 0)
            rmdir(found.gl_pathv[i]);
    }
}

char *remains_make_cgroup(const char *top, const char *name, int *hold_fd)
{
    Error ignored;
    AUTO_CLOSE int turn = access(top, W_OK) == 0 ? file_lock_directory(top, &ignored) : -1;
    if (turn < 0)
        return NULL;
    sweep(top);
    /* A launcher in another pid namespace may have our pid. */
    for (int64_t number = getpid();; number++) {
        char *directory = text_format("%s/dtop.%s.%jd", top, name, (intmax_t)number);
        if (mkdir(directory, 0755) == 0) {
            *hold_fd = hold(directory);
            return directory;
        }
        bool taken = errno == EEXIST;
        free(directory);
        if (!taken)
            return NULL;
    }
}
