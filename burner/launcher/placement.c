#include "burner/launcher/placement.h"

#include "burner/launcher/remains.h"
#include "burner/launcher/systemd.h"
#include "common/file.h"
#include "common/filename.h"
#include "common/wait.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool move_to(const char *directory, pid_t pid)
{
    AUTO_FREE char *text = text_format("%d", pid);
    return file_write_value(directory, "cgroup.procs", text);
}

static void announce(const Placement *placement, const char *directory)
{
    SegmentData *data = placement->announce;
    snprintf(data->cgroup, sizeof data->cgroup, "%.1023s", directory);
    data->owns_cgroup = placement->owns_directory;
    atomic_store(&data->yielding, placement->yielding);
}

/* Gives the group that we have just made idle priority, or before Linux 5.15 the least weight. */
static bool lower_own_group(Placement *placement, Error *error)
{
    const char *directory = placement->directory;
    placement->owns_directory = true;
    if (strlen(directory) >= sizeof placement->announce->cgroup)
        return fail(error, "the cgroup's path is too long");
    announce(placement, directory);
    if (file_write_value(directory, "cpu.idle", "1"))
        return true;
    if (placement->yielding == YIELD_IDLE_CGROUP)
        placement->yielding = YIELD_LIGHT_CGROUP;
    return file_write_value(directory, "cpu.weight", "1") ||
           file_write_value(directory, "cpu.shares", "2") ||
           fail(error, "the cpu controller is not enabled for %s", directory);
}

static bool open_given(Placement *placement, const char *path, Error *error)
{
    const Cgroup *home = &placement->home;
    AUTO_FREE char *parent = file_directory(path);
    bool absolute = *path == '/' && (cgroup_exists(path) || cgroup_exists(parent));
    if (!absolute && !home->version)
        return fail(error, "--cgroup %s: no cgroup tree is mounted", path);
    if (!absolute && strstr(path, ".."))
        return fail(error, "--cgroup %s: not a path within the cgroup tree", path);
    placement->directory =
        absolute ? must(strdup(path)) : text_format("%s/%s", home->mount, path + strspn(path, "/"));
    placement->yielding = YIELD_GIVEN_CGROUP;
    if (cgroup_exists(placement->directory))
        return true;
    if (mkdir(placement->directory, 0755) != 0)
        return fail_errno(error, "cannot create the cgroup %s", placement->directory);
    return lower_own_group(placement, error);
}

static Yielding means_without_cgroup(const Cgroup *home)
{
    char enabled[8];
    file_read_value("/proc/sys/kernel", "sched_autogroup_enabled", enabled, sizeof enabled);
    if (home->version && cgroup_is_idle(home))
        return YIELD_IDLE_CGROUP;
    if (*enabled == '1' && (!home->version || cgroup_schedules_at_root(home)))
        return YIELD_AUTOGROUP;
    return YIELD_BACKOFF;
}

static void do_without_cgroup(Placement *placement)
{
    placement_close(placement);
    placement->yielding = means_without_cgroup(&placement->home);
}

bool placement_open(Placement *placement, const Options *options, SegmentData *data, Error *error)
{
    *placement = (Placement){.hold_fd = -1, .announce = data};
    Cgroup *home = &placement->home;
    if (!cgroup_of(getpid(), home))
        *home = (Cgroup){0};
    if (options->cgroup)
        return open_given(placement, options->cgroup, error);

    /* Below the top of a cgroup namespace, an idle group would yield only inside the container. */
    bool may_move = !options->no_cgroup && home->version && cgroup_is_root(home->mount) &&
                    !cgroup_is_limited(home) && !cgroup_is_idle(home);
    if (may_move && systemd_is_running()) {
        placement->yielding = YIELD_IDLE_SLICE;
        may_move = placement->by_systemd = geteuid() == 0;
    } else if (may_move) {
        Error ignored;
        placement->yielding = YIELD_IDLE_CGROUP;
        placement->directory = remains_make_cgroup(home->mount, options->name, &placement->hold_fd);
        may_move = placement->directory && lower_own_group(placement, &ignored);
    }
    if (!may_move)
        do_without_cgroup(placement);
    return true;
}

bool placement_admit(Placement *placement, const pid_t *pids, uint32_t count, Error *error)
{
    Cgroup group;
    if (placement->by_systemd && systemd_adopt(pids, count) && cgroup_of(pids[0], &group))
        placement->yielding = cgroup_is_idle(&group) ? YIELD_IDLE_SLICE : YIELD_LIGHT_CGROUP;
    else if (placement->by_systemd)
        do_without_cgroup(placement);
    for (uint32_t i = 0; placement->directory && i < count; i++) {
        if (move_to(placement->directory, pids[i]) || errno == ESRCH)
            continue;
        if (placement->yielding == YIELD_GIVEN_CGROUP || i > 0)
            return fail_errno(error, "cannot move a burner into %s", placement->directory);
        do_without_cgroup(placement);
    }
    announce(placement, placement->directory         ? placement->directory
                        : cgroup_of(pids[0], &group) ? group.directory
                                                     : "");
    return true;
}

void placement_release(const Placement *placement, pid_t pid)
{
    if (placement->directory && placement->home.version)
        move_to(placement->home.directory, pid);
}

void placement_close(Placement *placement)
{
    if (placement->owns_directory)
        remains_remove_cgroup(placement->directory);
    free(placement->directory);
    placement->directory = NULL;
    placement->owns_directory = placement->by_systemd = false;
    close_descriptor(&placement->hold_fd);
}

bool placement_enter_autogroup(void)
{
    /* Without a new session, this would renice the caller's terminal. */
    if (setsid() < 0)
        return false;
    /* The kernel allows unprivileged users one such write in 100 ms, machine-wide. */
    for (Wait wait = wait_up_to(NS_PER_S); !file_write_value("/proc/self", "autogroup", "19");)
        if (errno != EAGAIN || !wait_more(&wait))
            return false;
    return true;
}
