#include "reporter/bench/children.h"

#include "common/signals.h"

#include <math.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

bool children_open(Children *children, Error *error)
{
    sigset_t ends;
    sigemptyset(&ends);
    sigaddset(&ends, SIGCHLD);
    *children = (Children){signalfd(-1, &ends, SFD_NONBLOCK | SFD_CLOEXEC)};
    sigprocmask(SIG_BLOCK, &ends, &children->mask);
    return children->end_fd >= 0 || fail_errno(error, "cannot watch for the command's end");
}

void children_close(Children *children)
{
    sigprocmask(SIG_SETMASK, &children->mask, NULL);
    close_descriptor(&children->end_fd);
    pids_free(&children->unrelated);
}

/* Nearly always there are none, and that takes no file to find out. */
static Pids list_children(void)
{
    bool any = waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOWAIT | WNOHANG) == 0;
    return any ? pids_of_children() : (Pids){0};
}

void children_begin_run(Children *children)
{
    /* As a container's first process, we adopt launchers and hooks' daemons too. */
    pids_free(&children->unrelated);
    children->unrelated = list_children();
}

int children_start(const Children *children, const Launch *launch, pid_t *pid)
{
    CLEANUP(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; fd++)
        if (launch->fds[fd] >= 0)
            posix_spawn_file_actions_adddup2(&actions, launch->fds[fd], fd);
    CLEANUP(posix_spawnattr_destroy) posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &children->mask);
    posix_spawnattr_setflags(&attributes, (short)(POSIX_SPAWN_SETSIGMASK |
                                                  (launch->own_group ? POSIX_SPAWN_SETPGROUP : 0)));

    /* A signal that comes before we know the pid must still reach it. */
    sigset_t before;
    signals_block(&before);
    int cause = posix_spawnp(pid, launch->argv[0], &actions, &attributes, launch->argv, environ);
    if (!cause)
        signals_forward_to(launch->own_group ? -*pid : *pid);
    if (!cause && signals_stop_requested())
        kill(*pid, signals_stop_requested());
    sigprocmask(SIG_SETMASK, &before, NULL);
    return cause;
}

int children_status(const Children *children, pid_t pid)
{
    /* Emptied first, so that any end which the wait misses makes it readable again. */
    for (struct signalfd_siginfo end; read(children->end_fd, &end, sizeof end) > 0;)
        continue;
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT | WNOHANG) == 0 && info.si_pid == 0)
        return -1;
    return info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
}

void children_reap(pid_t pid, Reaped *reaped)
{
    struct rusage usage = {0};
    wait4(pid, NULL, WNOHANG, &usage);
    reaped->cpu_s += (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    reaped->peak_bytes = fmax(reaped->peak_bytes, 1024 * (double)usage.ru_maxrss);
}

void children_reap_others(const Children *children, pid_t kept, Reaped *reaped)
{
    for (siginfo_t info = {0}; waitid(P_ALL, 0, &info, WEXITED | WNOWAIT | WNOHANG) == 0 &&
                               info.si_pid && info.si_pid != kept;
         info.si_pid = 0)
        children_reap(info.si_pid,
                      pids_have(&children->unrelated, info.si_pid) ? &(Reaped){0} : reaped);
}

/* A /proc of another pid namespace lists ids that are not our children's. */
static bool is_orphan(const Children *children, pid_t pid)
{
    return !pids_have(&children->unrelated, pid) &&
           waitid(P_PID, (id_t)pid, &(siginfo_t){0}, WEXITED | WNOWAIT | WNOHANG) == 0;
}

pid_t children_find_orphan(const Children *children)
{
    CLEANUP(pids_free) Pids all = list_children();
    for (uint32_t i = 0; i < all.count; i++)
        if (is_orphan(children, all.ids[i]))
            return all.ids[i];
    return 0;
}

void children_name_orphans(const Children *children, Error *names)
{
    CLEANUP(pids_free) Pids all = list_children();
    for (uint32_t i = 0; i < all.count && strlen(names->text) < 100; i++) {
        if (!is_orphan(children, all.ids[i]))
            continue;
        AUTO_FREE char *directory = text_format("/proc/%d", all.ids[i]);
        TaskStat stat = {"a process"};
        task_read_stat(directory, &stat);
        error_set(names, 0, "%s%s%s (pid %d)", names->text, *names->text ? ", " : "", stat.name,
                  all.ids[i]);
    }
    text_make_printable(names->text);
}
