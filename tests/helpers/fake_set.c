/*
 * A set with made-up counters, for CPU counts and ids that this machine lacks:
 *
 *   fake_set NAME CPU_LIST SECONDS
 *
 * CPU n is (n * 37 + 10) % 100 percent busy. Prints "ready", and runs until SECONDS or SIGTERM.
 */
#include "common/clock.h"
#include "common/segment/gaps.h"
#include "common/segment/segment.h"

#include <signal.h>
#include <stdio.h>

static void advance(Slot *slot, uint32_t *depth, int64_t elapsed_ns, int64_t present_ns)
{
    int64_t lost_ns = elapsed_ns * ((slot->cpu * 37 + 10) % 100) / 100;
    counter_add(&slot->tally[TALLY_SOAKED_NS], elapsed_ns - lost_ns);
    counter_add(&slot->tally[TALLY_SLICES], (elapsed_ns - lost_ns) / 40);
    counter_add(&slot->tally[TALLY_IRQ_NS], lost_ns / 8);
    counter_set(&slot->heartbeat_ns, (uint64_t)present_ns);
    gaps_record(slot, depth, lost_ns);
}

int main(int argc, char **argv)
{
    static uint32_t depths[CPU_LIMIT];
    CpuSet cpus;
    Segment segment;
    Error error = {"usage: fake_set NAME CPU_LIST SECONDS"};
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    if (argc != 4 || !cpus_parse(argv[2], &(CpuSet){0}, &cpus, &error) ||
        !segment_create(&segment, argv[1], &cpus, "fake", &error)) {
        complain("%s", error.text);
        return EXIT_FAILURE;
    }
    for (uint32_t i = 0; i < segment.slot_count; i++)
        counter_set(&segment.data->slots[i].generation, 1);
    atomic_store(&segment.data->ready, true);
    puts("ready");
    fflush(stdout);

    int64_t last_ns = now_ns();
    int64_t end_ns = last_ns + (int64_t)(strtod(argv[3], NULL) * 1e9);
    struct timespec pause = to_timespec(200 * NS_PER_US);
    while (sigtimedwait(&stop, NULL, &pause) < 0 && last_ns < end_ns) {
        int64_t elapsed_ns = now_ns() - last_ns;
        for (uint32_t i = 0; i < segment.slot_count; i++)
            advance(&segment.data->slots[i], &depths[i], elapsed_ns, last_ns + elapsed_ns);
        last_ns += elapsed_ns;
    }
    AUTO_FREE char *path = segment_path(argv[1]);
    return unlink(path) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
