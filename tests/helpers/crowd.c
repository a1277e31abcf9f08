/*
 * Loads for naming the time:
 *
 *   crowd sleepers SECONDS N   N threads that sleep
 *   crowd churn SECONDS N      N processes, one after another, each with a name of its own
 *   crowd pulses SECONDS SEED  bursts of 100 us to 2 ms; then prints each one's real time and
 * length crowd steps SECONDS N      N multiplications: fixed work, whatever the machine's speed
 *
 * All but the last print "ready" first.
 */
#include "common/base.h"
#include "common/clock.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { STACK_SIZE = 64 << 10, MOST_PULSES = 1 << 16 };

static int64_t end_ns;

static void say_ready(void)
{
    puts("ready");
    fflush(stdout);
}

static void *sleep_on(void *nothing)
{
    sleep_until(end_ns);
    return nothing;
}

static void sleepers(long count)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (long i = 0; i < count; i++)
        if (pthread_create(&(pthread_t){0}, &attributes, sleep_on, NULL) != 0)
            exit(EXIT_FAILURE);
    say_ready();
    sleep_until(end_ns);
}

static int take_name(void *name)
{
    return prctl(PR_SET_NAME, name);
}

static void churn(long count)
{
    static _Alignas(16) char stack[STACK_SIZE];
    say_ready();
    for (long i = 0; i < count && clock_ns(CLOCK_MONOTONIC) < end_ns; i++) {
        AUTO_FREE char *name = text_format("p%ld", i);
        waitpid(clone(take_name, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, name),
                NULL, 0);
    }
}

static void pulses(long seed)
{
    static int64_t starts_ns[MOST_PULSES];
    static int64_t lengths_ns[MOST_PULSES];
    size_t count = 0;
    srand48(seed);
    say_ready();
    for (; count < MOST_PULSES && clock_ns(CLOCK_MONOTONIC) < end_ns; count++) {
        int64_t wanted_ns = (int64_t)(100e3 * pow(20, drand48()));
        sleep_ns((int64_t)(2e6 + 6e6 * drand48()));
        starts_ns[count] = clock_ns(CLOCK_REALTIME);
        while (lengths_ns[count] < wanted_ns)
            lengths_ns[count] = clock_ns(CLOCK_REALTIME) - starts_ns[count];
    }
    sleep_ns(10 * NS_PER_MS);
    for (size_t i = 0; i < count; i++)
        printf("%" PRId64 " %" PRId64 "\n", starts_ns[i], lengths_ns[i]);
}

static void steps(long count)
{
    uint64_t value = 1;
    for (long i = 0; i < count; i++) {
        value = value * UINT64_C(0x2545f4914f6cdd1d) + 3;
        __asm__ volatile("" : "+r"(value));
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(long number);
    } kinds[] = {{"sleepers", sleepers}, {"churn", churn}, {"pulses", pulses}, {"steps", steps}};
    for (size_t i = 0; argc == 4 && i < COUNT_OF(kinds); i++)
        if (strcmp(argv[1], kinds[i].name) == 0) {
            end_ns = clock_ns(CLOCK_MONOTONIC) + (int64_t)(strtod(argv[2], NULL) * 1e9);
            kinds[i].run(strtol(argv[3], NULL, 10));
            return EXIT_SUCCESS;
        }
    return 2;
}
