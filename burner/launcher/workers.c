#include "burner/launcher/workers.h"

#include "burner/loop/burn.h"
#include "common/burner_name.h"
#include "common/wait.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* A burner is given up after so many restarts, unless it lives a minute in between. */
enum { RESTART_LIMIT = 5 };
#define FORGIVEN_AFTER_NS (60 * NS_PER_S)
/* Times the deaths so far, so that whatever kills a burner may pass before the limit. */
#define RESTART_DELAY_NS (50 * NS_PER_MS)

/* A killed burner that outlasts the first is starved in its cgroup; the second, frozen. */
#define DYING_NS (5 * NS_PER_MS)
#define LONGEST_DYING_NS (3 * NS_PER_S)

void workers_open(Workers *workers, const Segment *segment, Placement *placement, Rate rate)
{
    *workers = (Workers){.segment = segment, .placement = placement, .rate = rate};
    workers->all = must(calloc(segment->slot_count, sizeof *workers->all));
    for (uint32_t i = 0; i < segment->slot_count; i++)
        workers->all[i].cpu = segment->data->slots[i].cpu;
    void *forked =
        mmap(NULL, sizeof(Forked), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    workers->forked = must(forked == MAP_FAILED ? NULL : forked);
    /* Burners forked by the autogroup's session leader become our children when it exits. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* New burners, and the pipe on which they wait until the launcher has demoted them. */
typedef struct {
    uint32_t *indexes;
    uint32_t count;
    int gate[2];
    pid_t launcher;
} Batch;

static _Noreturn void become_burner(const Workers *workers, const Batch *batch, uint32_t index)
{
    uint32_t cpu = workers->all[index].cpu;
    prctl(PR_SET_NAME, text_format(BURNER_PREFIX "%u", cpu));
    /* Hold nothing open: a starved burner is slow to die, and a pipe's reader would wait. */
    dup2(batch->gate[0], STDIN_FILENO);
    close_from(STDOUT_FILENO);
    /* A terminal's signals stay blocked, for the launcher to act on. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGQUIT);
    sigaddset(&blocked, SIGHUP);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    char byte = 0;
    if (read(STDIN_FILENO, &byte, 1) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 ||
        getppid() != batch->launcher)
        _exit(EXIT_FAILURE);
    burn(workers->segment, index, cpu, workers->rate);
}

static void fork_burners(const Workers *workers, const Batch *batch)
{
    for (uint32_t i = 0; i < batch->count; i++) {
        pid_t pid = fork();
        if (pid == 0)
            become_burner(workers, batch, batch->indexes[i]);
        workers->forked->pids[i] = pid < 0 ? -errno : pid;
    }
}

/* An autogroup comes only with a new session, and the launcher must stay in its terminal's. */
static void fork_burners_in_autogroup(const Workers *workers, const Batch *batch)
{
    pid_t leader = fork();
    if (leader == 0) {
        workers->forked->in_autogroup = placement_enter_autogroup();
        if (workers->forked->in_autogroup)
            fork_burners(workers, batch);
        _exit(EXIT_SUCCESS);
    }
    if (leader > 0)
        waitpid(leader, NULL, 0);
}

/*
 * The launcher does this for the burner, which on a busy CPU might not run for a long time.
 * A CPU that is away cannot be pinned to; the burner keeps trying that itself.
 */
static bool demote(pid_t pid, uint32_t cpu, Error *error)
{
    cpus_pin(pid, cpu);
    if ((setpriority(PRIO_PROCESS, (id_t)pid, 19) == 0 &&
         sched_setscheduler(pid, SCHED_IDLE, &(struct sched_param){0}) == 0) ||
        errno == ESRCH)
        return true;
    return fail_errno(error, "cannot lower the priority of the burner for CPU %u", cpu);
}

static void begin_generation(Workers *workers, uint32_t index, pid_t pid)
{
    Slot *slot = &workers->segment->data->slots[index];
    workers->all[index].pid = pid;
    atomic_store(&slot->pid, pid);
    counter_add(&slot->generation, 1);
    workers->alive = pid ? workers->alive + 1 : workers->alive - 1;
}

/* Leaves each pid in `forked`, or the negated errno. */
static bool fork_and_place(Workers *workers, const Batch *batch, Error *error)
{
    Forked *forked = workers->forked;
    Placement *placement = workers->placement;
    for (uint32_t i = 0; i < batch->count; i++)
        forked->pids[i] = -ECHILD;
    forked->in_autogroup = false;
    if (placement->yielding == YIELD_AUTOGROUP)
        fork_burners_in_autogroup(workers, batch);
    if (!forked->in_autogroup)
        fork_burners(workers, batch);
    if (placement->yielding == YIELD_AUTOGROUP && !forked->in_autogroup)
        placement->yielding = YIELD_BACKOFF;
    for (uint32_t i = 0; i < batch->count; i++) {
        errno = -forked->pids[i];
        if (forked->pids[i] < 0)
            return fail_errno(error, "cannot start a burner");
    }
    return placement_admit(placement, forked->pids, batch->count, error);
}

static bool start_batch(Workers *workers, const Batch *batch, Error *error)
{
    const pid_t *pids = workers->forked->pids;
    bool started = fork_and_place(workers, batch, error);
    /* A cgroup or slice was refused, and an autogroup can only be had from birth. */
    if (started && workers->placement->yielding == YIELD_AUTOGROUP &&
        !workers->forked->in_autogroup) {
        for (uint32_t i = 0; i < batch->count; i++) {
            kill(pids[i], SIGKILL);
            waitpid(pids[i], NULL, 0);
        }
        started = fork_and_place(workers, batch, error);
    }
    for (uint32_t i = 0; i < batch->count; i++) {
        Worker *worker = &workers->all[batch->indexes[i]];
        if (pids[i] <= 0)
            continue;
        started = started && demote(pids[i], worker->cpu, error);
        if (!started)
            kill(pids[i], SIGKILL);
        worker->since_ns = now_ns();
        worker->due_ns = INT64_MAX;
        begin_generation(workers, batch->indexes[i], pids[i]);
    }
    return started;
}

bool workers_start_due(Workers *workers, Error *error)
{
    AUTO_FREE uint32_t *indexes = must(calloc(workers->segment->slot_count, sizeof *indexes));
    Batch batch = {.indexes = indexes, .launcher = getpid()};
    int64_t present_ns = now_ns();
    for (uint32_t i = 0; i < workers->segment->slot_count; i++)
        if (workers->all[i].due_ns <= present_ns)
            indexes[batch.count++] = i;
    if (batch.count == 0)
        return true;
    if (pipe2(batch.gate, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot create a pipe");
    bool started = start_batch(workers, &batch, error);
    close(batch.gate[0]);
    close(batch.gate[1]);
    return started;
}

int64_t workers_next_due_ns(const Workers *workers)
{
    int64_t due_ns = INT64_MAX;
    for (uint32_t i = 0; i < workers->segment->slot_count; i++)
        due_ns = MIN(due_ns, workers->all[i].due_ns);
    return due_ns;
}

/* Returns a worker whose process has ended, or NULL. */
static Worker *collect(Workers *workers)
{
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        for (uint32_t i = 0; i < workers->segment->slot_count; i++)
            if (workers->all[i].pid == pid) {
                begin_generation(workers, i, 0);
                workers->all[i].status = status;
                return &workers->all[i];
            }
    return NULL;
}

bool workers_reap(Workers *workers, Error *error)
{
    for (Worker *worker; (worker = collect(workers));) {
        if (now_ns() - worker->since_ns > FORGIVEN_AFTER_NS)
            worker->deaths = 0;
        if (++worker->deaths <= RESTART_LIMIT)
            worker->due_ns = now_ns() + worker->deaths * RESTART_DELAY_NS;
        else
            complain("the burner for CPU %u keeps dying (%s); giving it up", worker->cpu,
                     WIFSIGNALED(worker->status) ? strsignal(WTERMSIG(worker->status))
                                                 : "it exited");
    }
    return workers->alive > 0 || workers_next_due_ns(workers) != INT64_MAX ||
           fail(error, "no burner is left");
}

void workers_close(Workers *workers)
{
    if (!workers->all)
        return;
    /* Even dying takes CPU time, so give back what priority we may, and a choice of CPUs. */
    for (uint32_t i = 0; i < workers->segment->slot_count; i++) {
        pid_t pid = workers->all[i].pid;
        if (pid == 0)
            continue;
        kill(pid, SIGKILL);
        cpus_unpin(pid);
        sched_setscheduler(pid, SCHED_OTHER, &(struct sched_param){0});
        setpriority(PRIO_PROCESS, (id_t)pid, 0);
    }
    bool released = false;
    /* One that is frozen outlasts this, but with SIGKILL pending it never burns again. */
    for (Wait wait = wait_up_to(LONGEST_DYING_NS);
         workers->alive > 0 && (collect(workers) || wait_more(&wait));) {
        if (released || wait_so_far_ns(&wait) < DYING_NS)
            continue;
        for (uint32_t i = 0; i < workers->segment->slot_count; i++)
            if (workers->all[i].pid)
                placement_release(workers->placement, workers->all[i].pid);
        released = true;
    }
    munmap(workers->forked, sizeof(Forked));
    free(workers->all);
    workers->all = NULL;
}
