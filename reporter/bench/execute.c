#include "reporter/bench/execute.h"

#include "common/signals.h"

#include <fcntl.h>
#include <math.h>
#include <sys/prctl.h>

/* Between SIGTERM and SIGKILL for a run that has timed out. */
#define GRACE_NS NS_PER_S

static Input *input_of(const Executor *executor, uint32_t command)
{
    const Command *commands = executor->plan->commands;
    const char *path = commands[command].input;
    uint32_t first = 0;
    while (path && strcmp(commands[first].input, path) != 0)
        first++;
    return &executor->inputs[first];
}

bool executor_open(Executor *executor, const Plan *plan, Phases *phases, Error *error)
{
    *executor = (Executor){plan, must(calloc(plan->count, sizeof(Input))), CAPTURE_CLOSED, phases};
    for (uint32_t i = 0; i < plan->count; i++)
        executor->inputs[i] = INPUT_CLOSED;
    return children_open(&executor->children, error) &&
           (!plan->counts_operations || capture_open(&executor->capture, error));
}

void executor_close(Executor *executor)
{
    for (uint32_t i = 0; i < executor->plan->count; i++)
        input_close(&executor->inputs[i]);
    free(executor->inputs);
    capture_close(&executor->capture);
    children_close(&executor->children);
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

static bool cannot_run(char *const *argv, int cause, Execution *run, Error *error)
{
    run->status = cause == ENOENT ? 127 : 126;
    error_set(error, cause, "cannot run '%s'", argv[0]);
    if (cause == ENOENT && strpbrk(argv[0], " |<>;&"))
        return fail(error, "%s; for a shell's line, use --sh 'LINE' in place of '--'", error->text);
    return false;
}

static void add_reaped(Execution *run, Reaped reaped, bool orphans)
{
    run->rusage_s += reaped.cpu_s;
    run->orphans_s += orphans ? reaped.cpu_s : 0;
    run->peak_bytes = fmax(run->peak_bytes, reaped.peak_bytes);
}

static void reap(pid_t pid, bool orphan, Execution *run)
{
    Reaped reaped = {0};
    children_reap(pid, &reaped);
    add_reaped(run, reaped, orphan);
}

/* Whatever goes wrong on our side, the wait goes on; `*sound` then turns false. */
static bool await_end(Executor *executor, pid_t pid, Input *input, int64_t until_ns, Execution *run,
                      bool *sound, Error *error)
{
    int signal_before = executor->signal;
    while (children_status(&executor->children, pid) < 0) {
        /* Until it is reaped, an ended daemon seems alive to a script that waits for it. */
        Reaped others = {0};
        children_reap_others(&executor->children, pid, &others);
        add_reaped(run, others, true);
        if (clock_ns(CLOCK_MONOTONIC) >= until_ns || (!input && executor->signal != signal_before))
            return false;
        Error later;
        Wake wake = {0};
        wake_on(&wake, executor->children.end_fd, POLLIN);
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
    children_begin_run(&executor->children);
    int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    int cause = children_start(&executor->children, launch, &pid);
    if (cause)
        return cannot_run(launch->argv, cause, run, error);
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
    run->status = run->timed_out ? STATUS_TIMED_OUT : children_status(&executor->children, pid);
    reap(pid, false, run);
    return sound;
}

/* As a subreaper, we are the parent of whatever the command has left behind. */
static bool await_orphans(Executor *executor, int64_t patience_ns, Execution *run, Error *error)
{
    int64_t until_ns = clock_ns(CLOCK_MONOTONIC) + patience_ns;
    bool sound = true;
    for (pid_t pid; (pid = children_find_orphan(&executor->children)); reap(pid, true, run))
        if (!await_end(executor, pid, NULL, executor->signal ? 0 : until_ns, run, &sound, error)) {
            children_name_orphans(&executor->children, &run->running);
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
