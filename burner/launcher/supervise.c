#include "burner/launcher/supervise.h"

#include "burner/loop/burn.h"
#include "common/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/signalfd.h>

/* How long a transient set waits for its first reader. */
#define FIRST_READER_NS (3 * NS_PER_S)

/* inotify can report a reader's exit before its lock is gone, so look again after this long. */
#define SECOND_LOOK_NS (20 * NS_PER_MS)

/* And in any case so often, while burners run. */
#define ROUND_NS (2 * NS_PER_S)

bool watch_signals(Watch *watch, Error *error)
{
    static const int wanted[] = {SIGINT, SIGTERM, SIGQUIT, SIGCHLD, SIGPIPE};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        sigaddset(&signals, wanted[i]);
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) /* nohup */
        sigaddset(&signals, SIGHUP);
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

static void follow_demand(const Segment *segment)
{
    bool parked = atomic_load(&segment->data->parked);
    if (parked != segment_has_readers(segment))
        return;
    burn_set_parked(segment->data, !parked);
    /* A reader may have come, and seen the burners awake, just before we parked them. */
    if (!parked && segment_has_readers(segment))
        burn_set_parked(segment->data, false);
}

bool supervise(const Watch *watch, Workers *workers, const Options *options, Error *error)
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
        if (options->on_demand)
            follow_demand(segment);

        int64_t wake_ns = MIN(end_ns, workers_next_due_ns(workers));
        if (!atomic_load(&segment->data->parked) || options->transient)
            wake_ns = MIN(wake_ns, now_ns() + (events & IN_CLOSE ? SECOND_LOOK_NS : ROUND_NS));
        wait_until(watch, wake_ns);
    }
}
