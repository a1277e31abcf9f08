/*
 * The truth about kernel work: a plain loop at the lowest priority, which shares no code and no
 * blind spot with a burner. What it gets done less, everything else has cost.
 *
 *   plain SECONDS     prints the start and end in real time, and the pieces of work a second
 */
#include "common/base.h"
#include "common/clock.h"

#include <sched.h>
#include <stdio.h>

/* A chain of multiplications, which neither memory nor a sibling thread slows much. */
static void piece(void)
{
    uint64_t value = 1;
    for (int i = 0; i < 50000; i++) {
        value = value * UINT64_C(0x2545f4914f6cdd1d) + 3;
        __asm__ volatile("" : "+r"(value));
    }
}

int main(int argc, char **argv)
{
    if (argc != 2 || sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0}) != 0)
        return 2;
    double start_s = to_seconds(clock_ns(CLOCK_REALTIME));
    double planned_end_s = start_s + strtod(argv[1], NULL);
    double end_s = 0;
    int64_t pieces = 0;
    for (; (end_s = to_seconds(clock_ns(CLOCK_REALTIME))) < planned_end_s; pieces++)
        piece();
    printf("%f %f %f\n", start_s, end_s, (double)pieces / (end_s - start_s));
    return EXIT_SUCCESS;
}
