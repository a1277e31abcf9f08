#include "burner/launcher/launch.h"

#include "burner/launcher/claim.h"
#include "burner/launcher/supervise.h"
#include "burner/loop/cycles.h"
#include "burner/loop/spin.h"

#include "common/file.h"
#include "common/sys/choice.h"
#include "common/sys/cpulock.h"

#include <fcntl.h>
#include <sys/wait.h>

/* Lets the waiting parent return, and lets go of its terminal, pipes and directory. */
static void detach(int ready_fd)
{
    AUTO_CLOSE int null = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    /* The parent takes a pipe that ends without the byte for a failure. */
    if (chdir("/") == 0)
        file_write_all(ready_fd, "", 1);
    close(ready_fd);
}

static bool run_claimed(const Options *options, const Segment *segment, const CpuLocks *locks,
                        Rate rate, Watch *watch, int ready_fd, Error *error)
{
    SegmentData *data = segment->data;
    /* They wait until we know where they are. */
    atomic_store(&data->parked, PARKED_UNREAD);
    atomic_store(&data->transient, options->transient);
    CLEANUP(placement_close) Placement placement = {.hold_fd = -1};
    CLEANUP(workers_close) Workers workers = {0};
    if (!watch_segment(watch, segment, error) || !placement_open(&placement, options, data, error))
        return false;
    workers_open(&workers, segment, &placement, rate);
    if (!workers_start_due(&workers, error))
        return false;
    Parking parking = {locks};
    supervise_parking(segment, options->on_demand, &parking);
    segment_await_burners(segment);
    atomic_store(&data->ready, true);

    AUTO_FREE char *cpus = cpus_format(&segment->cpus);
    if (ready_fd >= 0)
        detach(ready_fd);
    else if (isatty(STDERR_FILENO))
        complain("set '%s' runs on CPUs %s; read it with dtop-report, end it with Ctrl-C",
                 segment->name, cpus);
    bool asked = supervise(watch, &workers, &parking, options, error);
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
    CLEANUP(cpulock_close) CpuLocks locks = cpulock_open();
    if (!claim_segment(&segment, &locks, options->name, cpus, BURN_LOOP_VERSION, error))
        return EXIT_FAILURE;
    bool ran = run_claimed(options, &segment, &locks, rate, &watch, ready_fd, error);
    cpulock_close(&locks);
    claim_release(&segment);
    return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_daemon(const Options *options, const CpuSet *cpus, Error *error)
{
    close_from(STDERR_FILENO + 1);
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
    if (!choose_cpus(options->cpus, false, &cpus, error))
        return EXIT_FAILURE;
    return options->daemon ? run_daemon(options, &cpus, error) : run_set(options, &cpus, -1, error);
}
