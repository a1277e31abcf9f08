#include "reporter/cli/speed.h"

#include "common/base.h"
#include "common/clock.h"
#include "common/sys/cpus.h"

#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdalign.h>

enum { BLOCK = 4096, FILE_BLOCKS = 64 };

static double repeat(bool (*work)(const int *fds), const int *fds, int64_t length_ns)
{
    int64_t start_ns = now_ns();
    int64_t end_ns = start_ns;
    double pieces = 0;
    for (; end_ns - start_ns < length_ns; end_ns = now_ns()) {
        if (!work(fds))
            return NAN;
        pieces++;
    }
    return pieces / to_seconds(end_ns - start_ns);
}

static bool compute(const int *fds)
{
    (void)fds;
    uint64_t value = 1;
    for (int i = 0; i < 20000; i++) {
        value = value * value + 3;
        __asm__ volatile("" : "+r"(value));
    }
    return true;
}

double speed_of_computing(int64_t length_ns)
{
    return repeat(compute, NULL, length_ns);
}

/* *figure is the length in ns, and becomes the speed. At nice 19 alone, we would keep the CPU for
 * a slice while a task that has woken waits, and so change the load. */
static void *compute_idly(void *figure)
{
    pthread_setschedparam(pthread_self(), SCHED_IDLE, &(struct sched_param){0});
    double *value = figure;
    *value = speed_of_computing((int64_t)*value);
    return NULL;
}

/* In a thread, because only root could take the priority back. */
double speed_left_over(int64_t length_ns)
{
    double figure = (double)length_ns;
    pthread_t thread;
    if (pthread_create(&thread, NULL, compute_idly, &figure) != 0)
        return NAN;
    pthread_join(thread, NULL);
    return figure;
}

enum { ASK_READ, ASK_WRITE, ANSWER_READ, ANSWER_WRITE, PIPE_ENDS };

static void pin_to_an_end(const CpuSet *cpus, bool last)
{
    uint32_t cpu = last ? CPU_LIMIT - 1 : 0;
    while (!cpus_has(cpus, cpu))
        cpu = last ? cpu - 1 : cpu + 1;
    cpus_pin(0, cpu);
}

static void *answer(void *ends)
{
    const int *fds = ends;
    for (char byte; read(fds[ASK_READ], &byte, 1) == 1 && write(fds[ANSWER_WRITE], &byte, 1) == 1;)
        continue;
    close(fds[ANSWER_WRITE]);
    return NULL;
}

static bool ask(const int *fds)
{
    char byte = 0;
    return write(fds[ASK_WRITE], &byte, 1) == 1 && read(fds[ANSWER_READ], &byte, 1) == 1;
}

/* Left to the scheduler, the threads share a CPU in some turns, which is several times as fast. */
static double speed_of_pipes(const CpuSet *cpus, int64_t length_ns, bool together)
{
    CpuSet allowed = cpus_allowed();
    pin_to_an_end(cpus, true);
    int fds[PIPE_ENDS] = {-1, -1, -1, -1};
    pthread_t thread;
    bool started = pipe(fds) == 0 && pipe(fds + ANSWER_READ) == 0 &&
                   pthread_create(&thread, NULL, answer, fds) == 0;
    pin_to_an_end(cpus, together);
    double speed = started ? repeat(ask, fds, length_ns) : NAN;
    cpus_confine(0, &allowed);
    close_descriptor(&fds[ASK_WRITE]);
    if (started)
        pthread_join(thread, NULL);
    else
        close_descriptor(&fds[ANSWER_WRITE]);
    close_descriptor(&fds[ASK_READ]);
    close_descriptor(&fds[ANSWER_READ]);
    return speed;
}

double speed_of_waking(const CpuSet *cpus, int64_t length_ns)
{
    return speed_of_pipes(cpus, length_ns, true);
}

double speed_of_waking_across(const CpuSet *cpus, int64_t length_ns)
{
    return cpus_count(cpus) > 1 ? speed_of_pipes(cpus, length_ns, false) : NAN;
}

static bool read_block(const int *fds)
{
    static alignas(BLOCK) char block[BLOCK];
    return pread(*fds, block, BLOCK, now_ns() % FILE_BLOCKS * BLOCK) == BLOCK;
}

double speed_of_io(int64_t length_ns)
{
    static alignas(BLOCK) char contents[FILE_BLOCKS * BLOCK];
    AUTO_CLOSE int fd = open("/var/tmp", O_TMPFILE | O_RDWR | O_DIRECT | O_CLOEXEC, 0600);
    return fd >= 0 && write(fd, contents, sizeof contents) == sizeof contents
               ? repeat(read_block, &fd, length_ns)
               : NAN;
}
