#include "burner/launcher/systemd.h"

#include "common/clock.h"
#include "common/sys/cgroup.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#define SLICE "dtop.slice"

bool systemd_is_running(void)
{
    return access("/run/systemd/system", F_OK) == 0;
}

/* Runs the space-separated words as a command, silently. */
static bool run_words(char *words)
{
    AUTO_FREE char **argv = must(calloc(strlen(words), sizeof *argv));
    for (size_t i = 0; words; i++)
        argv[i] = strsep(&words, " ");
    CLEANUP(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t pid = 0;
    int status = 0;
    return posix_spawnp(&pid, "busctl", &actions, NULL, argv, environ) == 0 &&
           waitpid(pid, &status, 0) == pid && status == 0;
}

static bool start_scope(const pid_t *pids, uint32_t count, bool with_slice)
{
    AUTO_FREE char *words = NULL;
    size_t size = 0;
    FILE *stream = must(open_memstream(&words, &size));
    fprintf(stream,
            "busctl --timeout=3 --allow-interactive-authorization=no call "
            "org.freedesktop.systemd1 /org/freedesktop/systemd1 org.freedesktop.systemd1.Manager "
            "StartTransientUnit ssa(sv)a(sa(sv)) dtop-burners-%d.scope fail "
            "4 Slice s " SLICE " CollectMode s inactive-or-failed TasksMax t %ju PIDs au %u",
            pids[0], (uintmax_t)UINT64_MAX, count);
    for (uint32_t i = 0; i < count; i++)
        fprintf(stream, " %d", pids[i]);
    /* On the bus, CPUWeight=idle is the weight 0. */
    fputs(with_slice ? " 1 " SLICE " 2 CPUWeight t 0 StopWhenUnneeded b true" : " 0", stream);
    fclose(stream);
    return run_words(words);
}

static bool in_slice(pid_t pid)
{
    Cgroup group;
    return cgroup_of(pid, &group) && strstr(group.directory, "/" SLICE "/");
}

bool systemd_adopt(const pid_t *pids, uint32_t count)
{
    /* Defining the slice fails if it exists, from another set or from the package's unit file. */
    if (!start_scope(pids, count, true) && !start_scope(pids, count, false))
        return false;
    /* The call only queues a job. */
    int64_t deadline_ns = now_ns() + NS_PER_S;
    while (!in_slice(pids[count - 1]))
        if (now_ns() > deadline_ns)
            return false;
        else
            sleep_ns(NS_PER_MS);
    return true;
}
