#include "burner/launcher/supervise.h"

#include "burner/loop/burn.h"
#include "common/clock.h"
#include "common/signals.h"
#include "common/sys/quota.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/signalfd.h>

/* How long a transient set waits for its first reader. */
#define FIRST_READER_NS (4 * NS_PER_S)

/* inotify can report a reader's exit before its lock is gone, so look again after this long. */
#define RECHECK_NS (20 * NS_PER_MS)

/* And in any case so often, while burners run. */
#define ROUND_NS (2 * NS_PER_S)

/* Under a quota, how soon a process that joins is noticed: half the default period. */
#define QUOTA_CHECK_NS (50 * NS_PER_MS)

/* Work that has left may be back, as a script's next command is. */
#define QUOTA_LEFT_FOR_NS (5 * NS_PER_S)

bool watch_signals(Watch *watch, Error *error)
{
    sigset_t signals;
    signals_fill_ending(&signals);
    static const int also[] = {SIGCHLD, SIGPIPE, SIGXFSZ, SIGSEGV, SIGILL,
                               SIGFPE,  SIGTRAP, SIGSYS,  SIGABRT};
    for (size_t i = 0; i < COUNT_OF(also); i++) /* A real fault is fatal though it is blocked. */
        sigaddset(&signals, also[i]);
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler == SIG_IGN) /* nohup */
        sigdelset(&signals, SIGHUP);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    sigdelset(&signals, SIGPIPE);
    watch->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    return watch->signal_fd >= 0 || fail_errno(error, "cannot watch signals");
}

bool watch_segment(Watch *watch, const Segment *segment, Error *error)
{
    AUTO_FREE char *path = segment_path(segment->name);
    watch->inotify_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    return (watch->inotify_fd >= 0 &&
            inotify_add_watch(watch->inotify_fd, path,
                              IN_ACCESS | IN_CLOSE | IN_MODIFY | IN_ATTRIB) >= 0) ||
           fail_errno(error, "cannot watch %s (the sysctls fs.inotify.max_user_* may be too low)",
                      path);
}

void watch_close(Watch *watch)
{
    close_descriptor(&watch->signal_fd);
    close_descriptor(&watch->inotify_fd);
}

static bool told_to_stop(const Watch *watch)
{
    struct signalfd_siginfo info;
    while (read(watch->signal_fd, &info, sizeof info) > 0)
        if (info.ssi_signo != SIGCHLD)
            return true;
    return false;
}

/* Returns the kinds of event that have come. */
static uint32_t drain_events(const Watch *watch)
{
    uint32_t kinds = 0;
    struct inotify_event event; /* A watch on a file gives events without a name. */
    while (read(watch->inotify_fd, &event, sizeof event) > 0)
        kinds |= event.mask;
    return kinds;
}

static void wait_until(const Watch *watch, int64_t wake_ns)
{
    struct pollfd sources[] = {{watch->signal_fd, POLLIN, 0}, {watch->inotify_fd, POLLIN, 0}};
    struct timespec timeout = to_timespec(MAX(wake_ns - now_ns(), 0));
    ppoll(sources, COUNT_OF(sources), wake_ns == INT64_MAX ? NULL : &timeout, NULL);
}

static bool quota_is_needed(const Segment *segment, Parking *parking)
{
    int64_t present_ns = now_ns();
    if (present_ns >= parking->check_at_ns) {
        AUTO_FREE char *cgroup = segment_cgroup(segment);
        Quota quota = quota_of(cgroup);
        parking->check_at_ns = present_ns + (quota == QUOTA_OWN ? QUOTA_CHECK_NS : ROUND_NS);
        if (quota == QUOTA_SHARED)
            parking->shared_at_ns = present_ns;
    }
    return parking->shared_at_ns && present_ns - parking->shared_at_ns < QUOTA_LEFT_FOR_NS;
}

void supervise_parking(const Segment *segment, bool on_demand, Parking *parking)
{
    uint32_t for_quota = quota_is_needed(segment, parking) ? PARKED_FOR_QUOTA : 0;
    /* A reader may come, and see the burners awake, just before we park them. So look again. */
    for (uint32_t reasons;
         (reasons = for_quota | (on_demand && !segment_has_readers(segment) ? PARKED_UNREAD : 0)) !=
         atomic_load(&segment->data->parked);) {
        cpulock_set(parking->locks, CPU_BURNING, &segment->cpus, reasons == 0);
        burn_set_parked(segment->data, reasons);
    }
}

bool supervise(const Watch *watch, Workers *workers, Parking *parking, const Options *options,
               Error *error)
{
    const Segment *segment = workers->segment;
    int64_t end_ns = options->timeout_ns ? now_ns() + options->timeout_ns : INT64_MAX;
    int64_t unread_end_ns = options->transient ? now_ns() + FIRST_READER_NS : INT64_MAX;
    for (;;) {
        uint32_t events = drain_events(watch);
        if (told_to_stop(watch) || now_ns() >= end_ns)
            return true;
        if (!segment_intact(segment, error))
            return fail(error, "%s; stopping its burners", error->text);
        if (!workers_reap(workers, error) || !workers_start_due(workers, error))
            return false;
        if (options->transient && events & IN_ACCESS)
            unread_end_ns = 0;
        /* Getting the lock shows that there is no reader, and keeps it so. */
        if (now_ns() >= unread_end_ns && segment_lock(segment, LOCK_READERS, F_WRLCK))
            return true;
        supervise_parking(segment, options->on_demand, parking);

        int64_t wake_ns = MIN(end_ns, workers_next_due_ns(workers));
        if (unread_end_ns > now_ns())
            wake_ns = MIN(wake_ns, unread_end_ns);
        if (!(atomic_load(&segment->data->parked) & PARKED_UNREAD) || options->transient)
            wake_ns =
                MIN(wake_ns, events & IN_CLOSE ? now_ns() + RECHECK_NS : parking->check_at_ns);
        wait_until(watch, wake_ns);
    }
}
