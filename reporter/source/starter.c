#include "reporter/source/starter.h"

#include "common/filename.h"
#include "common/segment/attach.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#define LAUNCHER "dtop-launch"

/* Beside us once installed, in ../burner in Bazel's output tree, or else on PATH. */
static char *find_launcher(void)
{
    static const char *const places[] = {".", "../burner"};
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    AUTO_FREE char *directory = file_directory(self ? self : "/");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *path = text_format("%s/%s/" LAUNCHER, directory, places[i]);
        if (access(path, X_OK) == 0)
            return path;
        free(path);
    }
    return must(strdup(LAUNCHER));
}

static int spawn_launcher(const SetRequest *request, int stderr_fd, pid_t *pid)
{
    AUTO_FREE char *path = find_launcher();
    /* We have read the settings, and pass on all that bear on the launcher. */
    char *argv[16] = {LAUNCHER, "-d", "--transient", "--config", "/dev/null", "-N", request->name};
    char **next = argv + 7;
    if (request->cpus) {
        *next++ = "-P";
        *next++ = request->cpus;
    }
    if (request->cgroup) {
        *next++ = "--cgroup";
        *next++ = request->cgroup;
    }
    if (request->no_cgroup)
        *next = "--no-cgroup";
    CLEANUP(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, stderr_fd, STDERR_FILENO);
    return posix_spawnp(pid, path, &actions, NULL, argv, environ);
}

/* On failure the launcher's own message becomes the error. */
static bool start_set(const SetRequest *request, Error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return fail_errno(error, "cannot create a pipe");
    AUTO_CLOSE int message_fd = ends[0];
    pid_t pid = 0;
    errno = spawn_launcher(request, ends[1], &pid);
    close_descriptor(&ends[1]);
    if (errno)
        return fail_errno(error, "cannot run " LAUNCHER);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    Error said = {""};
    if (read(message_fd, said.text, sizeof said.text - 1) <= 0)
        return status == 0 ||
               fail(error, LAUNCHER " failed: %s",
                    WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no reason");
    /* On success its lines are notes; on failure the last is the cause. */
    const char *cause = "";
    for (char *rest = said.text, *line; (line = strsep(&rest, "\n")) && *line;) {
        const char *colon = strstr(line, ": ");
        cause = colon ? colon + 2 : line;
        if (status == 0)
            complain("%s", cause);
    }
    return status == 0 || fail(error, "%s", cause);
}

bool starter_attach(Segment *segment, const SetRequest *request, Error *error)
{
    /* A start fails if another dtop has just made the set, and that one may end at once. */
    enum { MOST_STARTS = 3 };
    SetState state = set_attach(segment, request->name, error);
    for (int attempt = 0; request->may_start && attempt < MOST_STARTS && state == SET_ABSENT;
         attempt++) {
        Error launch_error;
        bool started = start_set(request, &launch_error);
        state = set_attach(segment, request->name, error);
        if (state == SET_ABSENT && !started)
            *error = launch_error;
    }
    return state == SET_RUNNING;
}
