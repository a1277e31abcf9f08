/* The signals that ask a program to finish. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Those that end a process by default, but for faults and failed writes. */
void signals_fill_ending(sigset_t *signals);

/*
 * Catches those, and turns SIGPIPE and SIGXFSZ into failed writes.
 * With `for_command`, all that are ignored stay so, for the command to inherit.
 */
void signals_install(bool for_command);

/* The signal that asked us to stop, or 0. */
int signals_stop_requested(void);
void signals_forget_stop(void);

/* Passes on those that were sent to us alone, not by the terminal. To a process group of
 * its own, given as a negative id, it passes on all. 0 ends that. */
void signals_forward_to(pid_t pid);

/* Holds them back, and gives the mask that was in force. */
void signals_block(sigset_t *before);
