/*
 * The original dtop's method, as the benchmark's baseline: at nice 19, count whole tests of the
 * prime 7919.
 *
 *   naive SECONDS     prints the start and end in real time, and the tests a second
 */
#include "common/base.h"
#include "common/clock.h"

#include <stdio.h>
#include <sys/resource.h>

static bool is_prime(uint32_t number)
{
    for (uint32_t divisor = 2; divisor < number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2 || setpriority(PRIO_PROCESS, 0, 19) != 0)
        return 2;
    volatile uint32_t prime = 7919;
    double start_s = to_seconds(clock_ns(CLOCK_REALTIME));
    double planned_end_s = start_s + strtod(argv[1], NULL);
    double end_s = 0;
    double tests = 0;
    while ((end_s = to_seconds(clock_ns(CLOCK_REALTIME))) < planned_end_s)
        tests += is_prime(prime);
    printf("%f %f %f\n", start_s, end_s, tests / (end_s - start_s));
    return EXIT_SUCCESS;
}
