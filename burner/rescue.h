/*
 * Recognizes the kernel's rescue of a burner from real-time tasks.
 *
 * Since Linux 6.12, ordinary tasks that real-time ones starve are owed 50 ms of every second. A
 * burner that took them would stall the workload. While it is owed time it preempts at every
 * wake-up, so that a nap finds no waiter; only the CPU's idle count shows that one is there.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * Whether a wait for the CPU that has just ended looks like one that a rescue ends. Keeps in
 * *last_ns (0 at first) when a wait of about that length last ended.
 */
bool rescue_suspected(int64_t waited_ns, int64_t present_ns, int64_t *last_ns);

/* The CPU's idle and iowait time, in the steps of /proc/stat; -1 if it is not listed. */
int64_t rescue_idle_steps(uint32_t cpu);
