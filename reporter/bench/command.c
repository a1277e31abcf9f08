#include "reporter/bench/command.h"

#include "common/signals.h"

#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

bool commands_split(const Options *options, Commands *commands, Error *error)
{
    *commands = (Commands){{options->command}, 1};
    if (!options->compare)
        return true;
    const char *separator = options->separator ? options->separator : "--";
    char **cut = NULL;
    for (char **word = options->command; *word; word++) {
        if (strcmp(*word, separator) == 0 && cut)
            return fail(error, "'%s' stands more than once; part the commands with --separator",
                        separator);
        if (strcmp(*word, separator) == 0)
            cut = word;
    }
    if (!cut || cut == options->command || !cut[1])
        return fail(error, "--compare needs two commands: -- A... %s B...", separator);
    if (options->runs == 1)
        return fail(error, "--compare needs at least 2 runs");
    *cut = NULL;
    commands->argv[commands->count++] = cut + 1;
    return true;
}

bool child_start(Child *child, char **argv, Error *error)
{
    *child = (Child){.exit_fd = -1};
    /* A signal that comes before we know the pid must still reach it. */
    sigset_t mask;
    signals_block(&mask);
    CLEANUP(posix_spawnattr_destroy) posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int cause = posix_spawnp(&child->pid, argv[0], NULL, &attributes, argv, environ);
    if (!cause) {
        signals_forward_to(child->pid);
        child->exit_fd = (int)syscall(SYS_pidfd_open, child->pid, 0);
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
    if (!cause)
        return true;
    child->status = cause == ENOENT ? 127 : 126;
    error_set(error, cause, "cannot run '%s'", argv[0]);
    return false;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

bool child_reap(Child *child, bool block)
{
    /* Stop forwarding while the pid is still ours. */
    siginfo_t info = {0};
    TEMP_FAILURE_RETRY(
        waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOWAIT | (block ? 0 : WNOHANG)));
    if (info.si_pid == 0)
        return false;
    signals_forward_to(0);
    struct rusage usage;
    wait4(child->pid, NULL, 0, &usage);
    child->status = info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
    child->rusage_s = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    close_descriptor(&child->exit_fd);
    return true;
}
