#include "common/signals.h"

#include "common/base.h"

static volatile sig_atomic_t stop_signal;
static volatile sig_atomic_t forward_pid;

static void note_stop(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved = errno;
    stop_signal = number;
    /* A terminal signals its whole foreground group, except that a hang-up goes to the leader. */
    bool to_us_alone = info->si_code != SI_KERNEL || (number == SIGHUP && getsid(0) == getpid());
    if (forward_pid && (to_us_alone || forward_pid < 0) && info->si_pid != forward_pid)
        kill(forward_pid, number);
    if (forward_pid < 0) /* A group in the background is stopped if it reads the terminal. */
        kill(forward_pid, SIGCONT);
    errno = saved;
}

/* Unlike SIG_IGN, a handler does not outlive exec. */
static void do_nothing(int number)
{
    (void)number;
}

static void install(int number, const struct sigaction *action, bool unless_ignored)
{
    struct sigaction before;
    sigaction(number, NULL, &before);
    if (!unless_ignored || before.sa_handler != SIG_IGN)
        sigaction(number, action, NULL);
}

void signals_fill_ending(sigset_t *signals)
{
    static const int ending[] = {SIGINT,    SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1, SIGUSR2,  SIGALRM,
                                 SIGVTALRM, SIGPROF, SIGXCPU, SIGIO,   SIGPWR,  SIGSTKFLT};
    sigemptyset(signals);
    for (size_t i = 0; i < COUNT_OF(ending); i++)
        sigaddset(signals, ending[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(signals, number);
}

void signals_install(bool for_command)
{
    /* No SA_RESTART: a write to a stalled pipe must give way. */
    const struct sigaction stop = {.sa_sigaction = note_stop, .sa_flags = SA_SIGINFO};
    const struct sigaction nothing = {.sa_handler = do_nothing};
    sigset_t ending;
    signals_fill_ending(&ending);
    for (int number = 1; number <= SIGRTMAX; number++)
        if (sigismember(&ending, number) == 1)
            install(number, &stop, for_command || number == SIGHUP);
    install(SIGPIPE, &nothing, true);
    install(SIGXFSZ, &nothing, true);
    signal(SIGCHLD, SIG_DFL);
}

int signals_stop_requested(void)
{
    return stop_signal;
}

void signals_forget_stop(void)
{
    stop_signal = 0;
}

void signals_forward_to(pid_t pid)
{
    forward_pid = pid;
}

void signals_block(sigset_t *before)
{
    sigset_t signals;
    signals_fill_ending(&signals);
    sigprocmask(SIG_BLOCK, &signals, before);
}
