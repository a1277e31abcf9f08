/*
 * Unpinned work whose threads wake one another:
 *
 *   team KIND SECONDS THREADS STEPS     prints the rounds a second
 *
 * Each thread does STEPS multiplications between two wake-ups.
 */
#include "common/base.h"
#include "common/clock.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MOST_THREADS = 64 };

static long threads, steps;
static atomic_long rounds;
static pthread_barrier_t barrier;
static sem_t jobs, results;
static int pipes[MOST_THREADS][2];

static void work(void)
{
    uint64_t value = 1;
    for (long i = 0; i < steps; i++) {
        value = value * value + 3;
        __asm__ volatile("" : "+r"(value));
    }
}

static void meet(long index)
{
    work();
    pthread_barrier_wait(&barrier);
    rounds += index == 0;
}

/* The first thread hands out a job for each of the others, and waits for them all. */
static void serve(long index)
{
    if (index > 0) {
        sem_wait(&jobs);
        work();
        sem_post(&results);
        return;
    }
    for (long i = 1; i < threads; i++)
        sem_post(&jobs);
    for (long i = 1; i < threads; i++)
        sem_wait(&results);
    rounds++;
}

/* A ring of pipes, with one token in it. */
static void pass_on(long index)
{
    char token = 0;
    if (read(pipes[index][0], &token, 1) != 1)
        exit(EXIT_FAILURE);
    work();
    rounds += write(pipes[(index + 1) % threads][1], &token, 1) == 1 && index == 0;
}

static void fork_and_join(long index)
{
    if (index > 0)
        pause();
#pragma omp parallel num_threads((int)threads)
    work();
    rounds++;
}

static void (*step)(long index);

static void *run(void *index)
{
    for (;;)
        step(*(const long *)index);
    return NULL;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*step)(long index);
    } kinds[] = {{"barrier", meet}, {"pool", serve}, {"pipes", pass_on}, {"openmp", fork_and_join}};
    static long indexes[MOST_THREADS];
    for (size_t i = 0; argc == 5 && i < COUNT_OF(kinds); i++)
        if (strcmp(argv[1], kinds[i].name) == 0)
            step = kinds[i].step;
    if (!step || (threads = strtol(argv[3], NULL, 10)) < 2 || threads > MOST_THREADS)
        return 2;
    double seconds = strtod(argv[2], NULL);
    steps = strtol(argv[4], NULL, 10);
    pthread_barrier_init(&barrier, NULL, (unsigned)threads);
    sem_init(&jobs, 0, 0);
    sem_init(&results, 0, 0);
    for (long i = 0; i < threads; i++)
        if (pipe(pipes[i]) != 0 || (i == 0 && write(pipes[0][1], "", 1) != 1))
            return EXIT_FAILURE;
    for (long i = 0; i < threads; i++) {
        indexes[i] = i;
        pthread_create(&(pthread_t){0}, NULL, run, &indexes[i]);
    }
    sleep_ns((int64_t)(seconds * 1e9));
    printf("%.1f\n", (double)rounds / seconds);
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}
