#include "burner/crew.h"

#include "burner/burn.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* A burner is given up after so many restarts, unless it lives a minute in between. */
enum { RESTART_LIMIT = 5 };
#define FORGIVEN_AFTER_NS (60 * NS_PER_S)
#define RESTART_DELAY_NS (50 * NS_PER_MS)

void crew_open(Crew *crew, const Segment *segment, Placement *placement, Timebase timebase)
{
    *crew = (Crew){.segment = segment, .placement = placement, .timebase = timebase};
    crew->members = must(calloc(segment->slot_count, sizeof *crew->members));
    for (uint32_t i = 0; i < segment->slot_count; i++)
        crew->members[i].cpu = segment->data->slots[i].cpu;
    void *board =
        mmap(NULL, sizeof(CrewBoard), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    crew->board = must(board == MAP_FAILED ? NULL : board);
    /* Burners forked by the autogroup's founder become our children when it exits. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* New burners, and the pipe on which they wait until the launcher has demoted them. */
typedef struct {
    uint32_t *indexes;
    uint32_t count;
    int gate[2];
    pid_t launcher;
} Batch;

static _Noreturn void become_burner(const Crew *crew, const Batch *batch, uint32_t index)
{
    uint32_t cpu = crew->members[index].cpu;
    prctl(PR_SET_NAME, text_format("dtop-burn/%u", cpu));
    /* Hold nothing open: a starved burner is slow to die, and a pipe's reader would wait. */
    dup2(batch->gate[0], STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    /* A terminal's signals stay blocked, for the launcher to act on. */
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_UNBLOCK, &term, NULL);
    char byte = 0;
    if (read(STDIN_FILENO, &byte, 1) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 ||
        getppid() != batch->launcher)
        _exit(EXIT_FAILURE);
    burn(crew->segment->data, index, cpu, crew->timebase, &crew->board->roll);
}

/* Leaves each pid on the board, or the negated errno. */
static void fork_burners(const Crew *crew, const Batch *batch)
{
    for (uint32_t i = 0; i < batch->count; i++) {
        pid_t pid = fork();
        if (pid == 0)
            become_burner(crew, batch, batch->indexes[i]);
        crew->board->newborn[i] = pid < 0 ? -errno : pid;
    }
}

/* An autogroup comes only with a new session, and the launcher must stay in its terminal's. */
static void fork_burners_in_autogroup(const Crew *crew, const Batch *batch)
{
    pid_t founder = fork();
    if (founder == 0) {
        crew->board->in_autogroup = placement_enter_autogroup();
        if (crew->board->in_autogroup)
            fork_burners(crew, batch);
        _exit(EXIT_SUCCESS);
    }
    if (founder > 0)
        waitpid(founder, NULL, 0);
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

static void record_life(Crew *crew, uint32_t index, pid_t pid)
{
    Slot *slot = &crew->segment->data->slots[index];
    crew->members[index].pid = pid;
    atomic_store(&slot->pid, pid);
    counter_add(&slot->lives, 1);
    roll_mark(&crew->board->roll, index, false);
    crew->alive = pid ? crew->alive + 1 : crew->alive - 1;
}

static bool start_batch(Crew *crew, const Batch *batch, Error *error)
{
    pid_t *pids = crew->board->newborn;
    for (uint32_t i = 0; i < batch->count; i++)
        pids[i] = -ECHILD;
    crew->board->in_autogroup = false;
    if (crew->placement->yielding == YIELD_AUTOGROUP)
        fork_burners_in_autogroup(crew, batch);
    if (!crew->board->in_autogroup)
        fork_burners(crew, batch);
    if (crew->placement->yielding == YIELD_AUTOGROUP && !crew->board->in_autogroup)
        crew->placement->yielding = YIELD_BACKOFF;

    bool started = true;
    for (uint32_t i = 0; started && i < batch->count; i++) {
        errno = -pids[i];
        started = pids[i] > 0 || fail_errno(error, "cannot start a burner");
    }
    started = started && placement_admit(crew->placement, pids, batch->count, error);
    for (uint32_t i = 0; i < batch->count; i++) {
        Member *member = &crew->members[batch->indexes[i]];
        if (pids[i] <= 0)
            continue;
        started = started && demote(pids[i], member->cpu, error);
        if (!started)
            kill(pids[i], SIGKILL);
        member->since_ns = now_ns();
        member->due_ns = INT64_MAX;
        record_life(crew, batch->indexes[i], pids[i]);
    }
    return started;
}

bool crew_start_due(Crew *crew, Error *error)
{
    AUTO_FREE uint32_t *indexes = must(calloc(crew->segment->slot_count, sizeof *indexes));
    Batch batch = {.indexes = indexes, .launcher = getpid()};
    int64_t present_ns = now_ns();
    for (uint32_t i = 0; i < crew->segment->slot_count; i++)
        if (crew->members[i].due_ns <= present_ns)
            indexes[batch.count++] = i;
    if (batch.count == 0)
        return true;
    if (pipe2(batch.gate, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot create a pipe");
    bool started = start_batch(crew, &batch, error);
    close(batch.gate[0]);
    close(batch.gate[1]);
    return started;
}

int64_t crew_next_due_ns(const Crew *crew)
{
    int64_t due_ns = INT64_MAX;
    for (uint32_t i = 0; i < crew->segment->slot_count; i++)
        due_ns = MIN(due_ns, crew->members[i].due_ns);
    return due_ns;
}

/* Returns a member whose process has ended, or NULL. */
static Member *collect(Crew *crew)
{
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) > 0;)
        for (uint32_t i = 0; i < crew->segment->slot_count; i++)
            if (crew->members[i].pid == pid) {
                record_life(crew, i, 0);
                return &crew->members[i];
            }
    return NULL;
}

bool crew_reap(Crew *crew, Error *error)
{
    for (Member *member; (member = collect(crew));) {
        if (now_ns() - member->since_ns > FORGIVEN_AFTER_NS)
            member->deaths = 0;
        if (++member->deaths <= RESTART_LIMIT)
            member->due_ns = now_ns() + member->deaths * RESTART_DELAY_NS;
        else
            complain("the burner for CPU %u keeps dying; giving it up", member->cpu);
    }
    return crew->alive > 0 || crew_next_due_ns(crew) != INT64_MAX ||
           fail(error, "no burner is left");
}

void crew_close(Crew *crew)
{
    if (!crew->members)
        return;
    /* Even dying takes CPU time, so give back what priority we may, and a choice of CPUs. */
    for (uint32_t i = 0; i < crew->segment->slot_count; i++) {
        pid_t pid = crew->members[i].pid;
        if (pid == 0)
            continue;
        kill(pid, SIGKILL);
        cpus_unpin(pid);
        sched_setscheduler(pid, SCHED_OTHER, &(struct sched_param){0});
        setpriority(PRIO_PROCESS, (id_t)pid, 0);
    }
    int64_t start_ns = now_ns();
    bool released = false;
    /* One that is frozen outlasts this, but with SIGKILL pending it never burns again. */
    while (crew->alive > 0 && now_ns() - start_ns < 3 * NS_PER_S) {
        if (!collect(crew))
            sleep_ns(200 * NS_PER_US);
        if (released || now_ns() - start_ns < 5 * NS_PER_MS)
            continue;
        for (uint32_t i = 0; i < crew->segment->slot_count; i++)
            if (crew->members[i].pid)
                placement_release(crew->placement, crew->members[i].pid);
        released = true;
    }
    munmap(crew->board, sizeof(CrewBoard));
    free(crew->members);
    crew->members = NULL;
}
