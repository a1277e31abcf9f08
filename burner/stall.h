/*
 * Tells a hypervisor's long stalls from interrupt work, where the kernel is not told of them.
 *
 * A long stall ends with an interrupt, because the timer tick falls due meanwhile, so the tripwire
 * takes it for the kernel's doing. But long interrupt work is done in softirqs, where a tick gets
 * through and is charged as system time. A tick that had to wait for the gap to end shows a stall.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t period_ns; /* 0 on bare metal, where a slow interrupt handler is the likelier cause */
    int64_t last_ns;   /* when a tick was last seen to arrive; 0 for never */
    int64_t credit_ns; /* recent stalls, less recent kernel work and the doubtful gaps let pass */
} Ticks;

typedef struct {
    int64_t start_ns;
    int64_t billed_ns;          /* how much of it the burner's CPU clock counted */
    bool alone;                 /* no other gap or task can account for the ticks */
    int64_t user_ns, system_ns; /* what ticks charged to the burner for it */
} TickedGap;

Ticks stall_ticks_here(void);

/* Pure, but for what it learns in `ticks`. */
bool stall_recognize(Ticks *ticks, const TickedGap *gap);
