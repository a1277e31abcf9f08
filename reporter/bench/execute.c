#include "reporter/bench/execute.h"

#include "common/signals.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* Between SIGTERM and SIGKILL for a run that has timed out. */
#define GRACE_NS NS_PER_S
/* Before Linux 5.3 no descriptor tells that a process has ended. */
#define POLL_WITHOUT_PIDFD_NS NS_PER_MS

static Input *input_of(const Executor *executor, uint32_t command)
{
    const Command *commands = executor->plan->commands;
    const char *path = commands[command].input;
    uint32_t first = 0;
    while (path && strcmp(commands[first].input, path) != 0)
        first++;
    return &executor->inputs[first];
}

/* SIGCHLD is caught only so that it ends a wait. */
static void wake_up(int number)
{
    (void)number;
}

bool executor_open(Executor *executor, const Plan *plan, Phases *phases, Error *error)
{
    *executor = (Executor){plan, must(calloc(plan->count, sizeof(Input))), CAPTURE_CLOSED, phases};
    sigaction(SIGCHLD,
              &(struct sigaction){.sa_handler = wake_up, .sa_flags = SA_RESTART | SA_NOCLDSTOP},
              NULL);
    for (uint32_t i = 0; i < plan->count; i++)
        executor->inputs[i] = INPUT_CLOSED;
    return !plan->counts_operations || capture_open(&executor->capture, error);
}

void executor_close(Executor *executor)
{
    for (uint32_t i = 0; executor->inputs && i < executor->plan->count; i++)
        input_close(&executor->inputs[i]);
    if (executor->inputs)
        capture_close(&executor->capture);
    free(executor->inputs);
    pids_free(&executor->strangers);
}

static void note_signal(Executor *executor)
{
    if (signals_stop_requested())
        executor->signal = signals_stop_requested();
    signals_forget_stop();
}

static bool wait_for(Executor *executor, Wake *wake, int64_t until_ns, Error *error)
{
    phases_wake(executor->phases, wake);
    wake_sleep(wake, until_ns);
    note_signal(executor);
    return phases_poll(executor->phases, error);
}

bool executor_pause(Executor *executor, int64_t length_ns, Error *error)
{
    int64_t until_ns = clock_ns(CLOCK_MONOTONIC) + length_ns;
    note_signal(executor);
    while (!executor->signal && clock_ns(CLOCK_MONOTONIC) < until_ns)
        if (!wait_for(executor, &(Wake){0}, until_ns, error))
            return false;
    return true;
}

typedef struct {
    char *const *argv;
    int fds[3];     /* its standard descriptors; -1 for ours */
    bool own_group; /* so that a timeout reaches all its processes */
} Launch;

static bool cannot_run(char *const *argv, int cause, Execution *run, Error *error)
{
    run->status = cause == ENOENT ? 127 : 126;
    error_set(error, cause, "cannot run '%s'", argv[0]);
    if (cause == ENOENT && strpbrk(argv[0], " |<>;&"))
        return fail(error, "%s; for a shell's line, use --sh 'LINE' in place of '--'", error->text);
    return false;
}

static bool spawn(const Launch *launch, pid_t *pid, Execution *run, Error *error)
{
    CLEANUP(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; fd++)
        if (launch->fds[fd] >= 0)
            posix_spawn_file_actions_adddup2(&actions, launch->fds[fd], fd);

    /* A signal that comes before we know the pid must still reach it. */
    sigset_t mask;
    signals_block(&mask);
    CLEANUP(posix_spawnattr_destroy) posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask);
    posix_spawnattr_setflags(&attributes, (short)(POSIX_SPAWN_SETSIGMASK |
                                                  (launch->own_group ? POSIX_SPAWN_SETPGROUP : 0)));
    int cause = posix_spawnp(pid, launch->argv[0], &actions, &attributes, launch->argv, environ);
    if (!cause)
        signals_forward_to(launch->own_group ? -*pid : *pid);
    if (!cause && signals_stop_requested())
        kill(*pid, signals_stop_requested());
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return !cause || cannot_run(launch->argv, cause, run, error);
}

/* Leaves it unreaped, so that its id stays ours. */
static bool has_ended(pid_t pid, siginfo_t *info)
{
    *info = (siginfo_t){0};
    return waitid(P_PID, (id_t)pid, info, WEXITED | WNOWAIT | WNOHANG) != 0 || info->si_pid != 0;
}

/* Returns its CPU time. */
static double reap(pid_t pid, Execution *run)
{
    struct rusage usage = {0};
    wait4(pid, NULL, WNOHANG, &usage);
    double used_s = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                    (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    run->rusage_s += used_s;
    run->peak_bytes = fmax(run->peak_bytes, 1024 * (double)usage.ru_maxrss);
    return used_s;
}

static bool has_children(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOWAIT | WNOHANG) == 0;
}

/* Until it is reaped, an ended daemon seems alive to a script that waits for it. */
static void reap_all_but(Executor *executor, pid_t pid, Execution *run)
{
    for (siginfo_t info = {0}; waitid(P_ALL, 0, &info, WEXITED | WNOWAIT | WNOHANG) == 0 &&
                               info.si_pid && info.si_pid != pid;
         info.si_pid = 0)
        if (pids_have(&executor->strangers, info.si_pid))
            reap(info.si_pid, &(Execution){0});
        else
            run->orphans_s += reap(info.si_pid, run);
}

/* Whatever goes wrong on our side, the wait goes on; `*sound` then turns false. */
static bool await_end(Executor *executor, pid_t pid, Input *input, int64_t until_ns, Execution *run,
                      bool *sound, Error *error)
{
    AUTO_CLOSE int exit_fd = (int)syscall(SYS_pidfd_open, pid, 0);
    int signal_before = executor->signal;
    siginfo_t info;
    while (!has_ended(pid, &info)) {
        int64_t present_ns = clock_ns(CLOCK_MONOTONIC);
        if (present_ns >= until_ns || (!input && executor->signal != signal_before))
            return false;
        reap_all_but(executor, pid, run);
        Error later;
        Wake wake = {0};
        wake_on(&wake, exit_fd, POLLIN);
        if (exit_fd < 0)
            wake_at(&wake, present_ns + POLL_WITHOUT_PIDFD_NS);
        if (input && !input_feed(input, &wake, *sound ? error : &later)) {
            *sound = false;
            input_end(input);
        }
        *sound &= wait_for(executor, &wake, until_ns, *sound ? error : &later);
    }
    return true;
}

static bool run_to_end(Executor *executor, const Launch *launch, Input *input, Execution *run,
                       Error *error)
{
    *run = (Execution){.operations = NAN};
    pid_t pid = 0;
    /* As a container's first process, we adopt launchers and hooks' daemons too. */
    pids_free(&executor->strangers);
    if (has_children())
        executor->strangers = pids_of_children();
    int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    if (!spawn(launch, &pid, run, error))
        return false;
    bool sound = true;
    int signal_before = executor->signal;
    int64_t limit_ns =
        launch->own_group ? start_ns + executor->plan->options->run_timeout_ns : INT64_MAX;
    run->timed_out = !await_end(executor, pid, input, limit_ns, run, &sound, error);
    if (run->timed_out) {
        kill(-pid, SIGTERM);
        kill(-pid, SIGCONT);
        await_end(executor, pid, input, limit_ns + GRACE_NS, run, &sound, error);
        kill(-pid, SIGKILL);
        await_end(executor, pid, input, INT64_MAX, run, &sound, error);
    }
    run->wall_s = to_seconds(clock_ns(CLOCK_MONOTONIC) - start_ns);
    signals_forward_to(0);
    note_signal(executor);
    executor->signal_passed_on |= executor->signal && !signal_before;
    siginfo_t info;
    has_ended(pid, &info);
    run->status =
        run->timed_out ? STATUS_TIMED_OUT : info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
    reap(pid, run);
    return sound;
}

static void name_running(const Pids *children, const Pids *strangers, Error *names)
{
    for (uint32_t i = 0; i < children->count && strlen(names->text) < 100; i++) {
        AUTO_FREE char *directory = text_format("/proc/%d", children->ids[i]);
        TaskStat stat = {"a process"};
        task_read_stat(directory, &stat);
        if (!pids_have(strangers, children->ids[i]))
            error_set(names, 0, "%s%s%s (pid %d)", names->text, *names->text ? ", " : "", stat.name,
                      children->ids[i]);
    }
    text_make_printable(names->text);
}

/* As a subreaper, we are the parent of whatever the command has left behind. */
static bool await_orphans(Executor *executor, int64_t patience_ns, Execution *run, Error *error)
{
    int64_t until_ns = clock_ns(CLOCK_MONOTONIC) + patience_ns;
    bool sound = true;
    while (has_children()) {
        CLEANUP(pids_free) Pids children = pids_of_children();
        uint32_t i = 0;
        while (i < children.count && pids_have(&executor->strangers, children.ids[i]))
            i++;
        if (i == children.count)
            break;
        if (await_end(executor, children.ids[i], NULL, executor->signal ? 0 : until_ns, run, &sound,
                      error)) {
            run->orphans_s += reap(children.ids[i], run);
            continue;
        }
        CLEANUP(pids_free) Pids known = executor->strangers;
        executor->strangers = pids_of_children();
        name_running(&executor->strangers, &known, &run->running);
        break;
    }
    return sound;
}

bool execute(Executor *executor, uint32_t command, bool awaits_orphans, Execution *run,
             Error *error)
{
    const Plan *plan = executor->plan;
    Input *input = input_of(executor, command);
    Launch launch = {plan->commands[command].argv.all,
                     {-1, executor->capture.fds[0], executor->capture.fds[1]},
                     plan->options->run_timeout_ns != 0};
    *run = (Execution){0};
    /* --setup or --prepare may make the file, and make it anew. */
    if (plan->commands[command].input && input->spool_fd < 0)
        input_close(input);
    if ((input->fd < 0 &&
         !input_open(input, plan->commands[command].input, plan_repeats(plan), error)) ||
        !input_begin(input, &launch.fds[0], error))
        return false;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    bool ok = run_to_end(executor, &launch, input, run, error);
    input_end(input);
    ok = ok && await_orphans(executor, awaits_orphans ? plan->options->settle_ns : 0, run, error);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    phases_finish(executor->phases);
    if (plan->counts_operations)
        run->operations = capture_finish(&executor->capture, &plan->pattern);
    return ok;
}

bool execute_line(Executor *executor, const char *line, Execution *run, Error *error)
{
    AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    AUTO_FREE char *text = must(strdup(line));
    Launch launch = {(char *[]){SHELL, "-c", text, NULL}, {nothing, -1, -1}};
    return run_to_end(executor, &launch, &INPUT_CLOSED, run, error);
}
