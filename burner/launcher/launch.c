#include "burner/launcher/launch.h"

#include "burner/launcher/claim.h"
#include "burner/launcher/supervise.h"
#include "burner/loop/cycles.h"
#include "burner/loop/spin.h"

#include <fcntl.h>
#include <sys/wait.h>

/* A CPU named outright may lie outside our affinity mask, as isolated CPUs do, but not our cpuset.
 */
static bool choose_cpus(const char *list, CpuSet *cpus, Error *error)
{
    CpuSet allowed = cpus_allowed();
    if (!cpus_parse(list ? list : "all", &allowed, cpus, error))
        return false;
    CpuSet permitted = allowed;
    if (cpus_first_outside(cpus, &allowed) >= 0) {
        cpus_unpin(0);
        permitted = cpus_allowed();
        cpus_confine(0, &allowed);
    }
    AUTO_FREE char *available = cpus_format(&permitted);
    int stray = cpus_first_outside(cpus, &permitted);
    if (stray >= 0)
        return fail(error, "CPU %d is absent, offline or outside this cpuset; available: %s", stray,
                    available);
    return cpus_count(cpus) > 0 ||
           fail(error, "'%s' selects no CPU; available: %s", list, available);
}

/* Lets the waiting parent return, and lets go of its terminal, pipes and directory. */
static void detach(int ready_fd)
{
    AUTO_CLOSE int null = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    if (chdir("/") != 0 || write(ready_fd, "", 1) != 1)
        complain("cannot detach");
    close(ready_fd);
}

static bool run_claimed(const Options *options, const Segment *segment, Rate rate, Watch *watch,
                        int ready_fd, Error *error)
{
    SegmentData *data = segment->data;
    atomic_store(&data->parked, options->on_demand);
    atomic_store(&data->transient, options->transient);
    CLEANUP(placement_close) Placement placement = {0};
    CLEANUP(workers_close) Workers workers = {0};
    if (!watch_segment(watch, segment, error) || !placement_open(&placement, options, data, error))
        return false;
    workers_open(&workers, segment, &placement, rate);
    if (!workers_start_due(&workers, error))
        return false;
    if (!options->on_demand)
        segment_await_burners(segment);
    atomic_store(&data->ready, true);

    AUTO_FREE char *cpus = cpus_format(&segment->cpus);
    if (ready_fd >= 0)
        detach(ready_fd);
    else if (isatty(STDERR_FILENO))
        complain("set '%s' runs on CPUs %s; read it with dtop-report, end it with Ctrl-C",
                 segment->name, cpus);
    bool asked = supervise(watch, &workers, options, error);
    atomic_store(&data->ready, false);
    return asked;
}

static int run_set(const Options *options, const CpuSet *cpus, int ready_fd, Error *error)
{
    CLEANUP(watch_close) Watch watch = {-1, -1};
    if (!watch_signals(&watch, error))
        return EXIT_FAILURE;
    Rate rate = cycles_measure_rate();
    /* Closed last: others take the end of its lock to mean that nothing is left. */
    CLEANUP(segment_close) Segment segment = SEGMENT_CLOSED;
    if (!claim_segment(&segment, options->name, cpus, BURN_LOOP_VERSION, error))
        return EXIT_FAILURE;
    bool ran = run_claimed(options, &segment, rate, &watch, ready_fd, error);
    claim_release(&segment);
    return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_daemon(const Options *options, const CpuSet *cpus, Error *error)
{
    closefrom(STDERR_FILENO + 1);
    int ready[2];
    pid_t child = pipe2(ready, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) {
        error_set(error, errno, "cannot start the daemon");
        return EXIT_FAILURE;
    }
    close(ready[child == 0 ? 0 : 1]);
    if (child == 0) {
        setsid();
        return run_set(options, cpus, ready[1], error);
    }
    char byte = 0;
    if (read(ready[0], &byte, 1) == 1)
        return EXIT_SUCCESS;
    waitpid(child, NULL, 0); /* It has said why. */
    return EXIT_FAILURE;
}

int launch(const Options *options, Error *error)
{
    CpuSet cpus;
    if (!choose_cpus(options->cpus, &cpus, error))
        return EXIT_FAILURE;
    return options->daemon ? run_daemon(options, &cpus, error) : run_set(options, &cpus, -1, error);
}
