/*
 * Known loads for tests and the benchmark:
 *
 *   load KIND SECONDS PERIOD_US BUSY_US PHASE_US_OR_SEED
 *
 * Prints "ready", runs until SECONDS or SIGTERM, then prints its record: lines of the real time,
 * its own CPU clock, and the time it spent on useful work, all in nanoseconds.
 */
#include "common/base.h"
#include "common/clock.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { RECORD_LIMIT = 1 << 20 };

static struct {
    int64_t real_ns, cpu_ns, work_ns;
} record[RECORD_LIMIT];
static size_t recorded;
static int64_t period_ns, busy_ns, phase_ns, end_ns, work_ns, children_ns;
static volatile sig_atomic_t stopped;

static void stop(int number)
{
    stopped = number;
}

static int64_t monotonic_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

static bool running(void)
{
    return !stopped && monotonic_ns() < end_ns;
}

static void note(void)
{
    int64_t real_ns = clock_ns(CLOCK_REALTIME);
    if (recorded == RECORD_LIMIT ||
        (recorded > 0 && real_ns - record[recorded - 1].real_ns < 200 * NS_PER_US))
        return;
    record[recorded].real_ns = real_ns;
    record[recorded].cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) + children_ns;
    record[recorded++].work_ns = work_ns;
}

/* Only steps that nothing interrupted count as work. */
static void spin_until(int64_t until_ns)
{
    int64_t last_ns = monotonic_ns();
    for (int64_t noted_ns = last_ns; last_ns < until_ns && !stopped;) {
        int64_t now = monotonic_ns();
        work_ns += now - last_ns < 2 * NS_PER_US ? now - last_ns : 0;
        last_ns = now;
        if (now - noted_ns > 5 * NS_PER_MS) {
            note();
            noted_ns = now;
        }
    }
    note();
}

static void pause_until(int64_t until_ns)
{
    sleep_until(MIN(until_ns, end_ns));
    note();
}

static int64_t period_start_ns(void)
{
    int64_t now = monotonic_ns();
    return now - (now - phase_ns) % period_ns;
}

/* Busy for the first part of each period, on a fixed grid: a late start loses work. */
static void run_grid(void)
{
    int64_t start_ns = period_start_ns();
    spin_until(start_ns + busy_ns);
    if (busy_ns < period_ns)
        pause_until(start_ns + period_ns);
}

/* Exponentially distributed bursts and pauses. */
static void run_random(void)
{
    spin_until(monotonic_ns() - (int64_t)(log(1 - drand48()) * (double)busy_ns));
    pause_until(monotonic_ns() - (int64_t)(log(1 - drand48()) * (double)(period_ns - busy_ns)));
}

/* Bursts that swell and shrink by four fifths, over PHASE_US. */
static void run_drift(void)
{
    int64_t start_ns = period_start_ns();
    double swing = 0.8 * sin(2 * M_PI * (double)start_ns / (double)phase_ns);
    spin_until(start_ns + (int64_t)((1 + swing) * (double)busy_ns));
    pause_until(start_ns + period_ns);
}

/* A short-lived process in each period. */
static void run_fork(void)
{
    int64_t start_ns = period_start_ns();
    pid_t pid = fork();
    if (pid == 0) {
        recorded = RECORD_LIMIT;
        spin_until(monotonic_ns() + busy_ns);
        _exit(EXIT_SUCCESS);
    }
    struct rusage used = {0};
    TEMP_FAILURE_RETRY(wait4(pid, NULL, 0, &used));
    children_ns += (used.ru_utime.tv_usec + used.ru_stime.tv_usec) * NS_PER_US;
    note();
    pause_until(start_ns + period_ns);
}

static void run_yield(void)
{
    spin_until(monotonic_ns() + busy_ns);
    sched_yield();
}

static void run_timer(void)
{
    pause_until(period_start_ns() + period_ns);
}

/* A datagram to ourselves over loopback in each period. */
static void run_udp(void)
{
    static int fd = -1;
    if (fd < 0) {
        struct sockaddr_in self = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof self;
        fd = socket(AF_INET, SOCK_DGRAM, 0);
        if (fd < 0 || bind(fd, (struct sockaddr *)&self, size) != 0 ||
            getsockname(fd, (struct sockaddr *)&self, &size) != 0 ||
            connect(fd, (struct sockaddr *)&self, size) != 0)
            exit(EXIT_FAILURE);
    }
    char packet[512] = {0};
    send(fd, packet, sizeof packet, 0);
    recv(fd, packet, sizeof packet, 0);
    run_timer();
}

/* BUSY_US of CPU time, however long that takes; then it ends, and prints only its clock. */
static void run_fixed(void)
{
    spin_until(monotonic_ns() + 100 * NS_PER_US);
    if (clock_ns(CLOCK_PROCESS_CPUTIME_ID) >= busy_ns)
        stopped = SIGTERM;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*step)(void);
    } kinds[] = {{"grid", run_grid},   {"random", run_random}, {"fork", run_fork},
                 {"yield", run_yield}, {"timer", run_timer},   {"udp", run_udp},
                 {"fixed", run_fixed}, {"drift", run_drift}};
    size_t kind = 0;
    while (argc == 6 && kind < COUNT_OF(kinds) && strcmp(argv[1], kinds[kind].name) != 0)
        kind++;
    if (argc != 6 || kind == COUNT_OF(kinds))
        return 2;
    end_ns = monotonic_ns() + (int64_t)(strtod(argv[2], NULL) * 1e9);
    period_ns = (int64_t)(strtod(argv[3], NULL) * 1e3);
    busy_ns = (int64_t)(strtod(argv[4], NULL) * 1e3);
    phase_ns = (int64_t)(strtod(argv[5], NULL) * 1e3);
    srand48(phase_ns);
    prctl(PR_SET_TIMERSLACK, 1);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = stop}, NULL);
    puts("ready");
    fflush(stdout);
    note();
    while (running())
        kinds[kind].step();
    if (kinds[kind].step == run_fixed)
        printf("%" PRId64 "\n", clock_ns(CLOCK_PROCESS_CPUTIME_ID));
    for (size_t i = kinds[kind].step == run_fixed ? recorded : 0; i < recorded; i++)
        printf("%" PRId64 " %" PRId64 " %" PRId64 "\n", record[i].real_ns, record[i].cpu_ns,
               record[i].work_ns);
    return EXIT_SUCCESS;
}
