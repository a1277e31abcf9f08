#include "common/sys/cgroup.h"

#include "common/file.h"

#include <stdio.h>
#include <string.h>

/* These tell the true root from the top of a container's view. */
#define V1_ROOT_ONLY_FILE "release_agent"
#define V2_NON_ROOT_FILE "cgroup.type"

static bool lists(const char *list, const char *controller)
{
    AUTO_FREE char *fenced = text_format(",%s,", list);
    AUTO_FREE char *wanted = text_format(",%s,", controller);
    return strstr(fenced, wanted);
}

/* mountinfo writes spaces and the like as \040. */
static void unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0'));
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
}

/* Returns the process's path in the tree, newly allocated. A v1 controller wins over v2. */
static char *find_membership(const char *controller, const char *membership_path, int *version)
{
    FILE *stream = fopen(membership_path, "re");
    if (!stream)
        return NULL;
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    char *path = NULL;
    for (*version = 0; *version != 1 && getline(&line, &capacity, stream) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (!rest || (*controllers && !lists(controllers, controller)))
            continue;
        *version = *controllers ? 1 : 2;
        free(path);
        path = must(strndup(rest, strcspn(rest, "\n")));
    }
    fclose(stream);
    return path;
}

static bool match_mount(char *line, const char *controller, const char *path, Cgroup *group)
{
    char *tail = strstr(line, " - ");
    AUTO_FREE char *root = NULL;
    AUTO_FREE char *mount = NULL;
    AUTO_FREE char *type = NULL;
    AUTO_FREE char *options = NULL;
    if (!tail || sscanf(line, "%*s %*s %*s %ms %ms", &root, &mount) != 2 ||
        sscanf(tail, " - %ms %*s %ms", &type, &options) != 2)
        return false;
    if (group->version == 1 ? strcmp(type, "cgroup") != 0 || !lists(options, controller)
                            : strcmp(type, "cgroup2") != 0)
        return false;
    unescape(root);
    unescape(mount);
    /* A container may see only a subtree, whose top is then `root`. */
    size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(path, root, hidden) != 0 || (path[hidden] && path[hidden] != '/') ||
        strncmp(path, "/..", 3) == 0)
        return false;
    const char *below = strcmp(path + hidden, "/") == 0 ? "" : path + hidden;
    snprintf(group->mount, sizeof group->mount, "%s", mount);
    return snprintf(group->directory, sizeof group->directory, "%s%s", mount, below) < PATH_MAX;
}

bool cgroup_locate(const char *controller, const char *mountinfo_path, const char *membership_path,
                   Cgroup *group)
{
    AUTO_FREE char *path = find_membership(controller, membership_path, &group->version);
    FILE *stream = path ? fopen(mountinfo_path, "re") : NULL;
    if (!stream)
        return false;
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getline(&line, &capacity, stream) > 0)
        found = match_mount(line, controller, path, group);
    fclose(stream);
    return found;
}

bool cgroup_of(pid_t pid, Cgroup *group)
{
    AUTO_FREE char *membership_path = text_format("/proc/%d/cgroup", pid);
    return cgroup_locate("cpu", "/proc/self/mountinfo", membership_path, group);
}

static bool has_file(const char *directory, const char *name)
{
    AUTO_FREE char *path = text_format("%s/%s", directory, name);
    return access(path, F_OK) == 0;
}

bool cgroup_exists(const char *directory)
{
    return has_file(directory, "cgroup.procs");
}

bool cgroup_is_root(const char *directory)
{
    return has_file(directory, V1_ROOT_ONLY_FILE) ||
           (has_file(directory, "cgroup.controllers") && !has_file(directory, V2_NON_ROOT_FILE));
}

bool cgroup_ascend(char *directory)
{
    char *slash = strrchr(directory, '/');
    if (slash)
        *slash = '\0';
    return slash && cgroup_exists(directory);
}

char *cgroup_run_times_path(void)
{
    Cgroup group;
    if (!cgroup_locate("cpuacct", "/proc/self/mountinfo", "/proc/self/cgroup", &group) ||
        !has_file(group.mount, V1_ROOT_ONLY_FILE))
        return NULL;
    return text_format("%s/cpuacct.usage_percpu", group.mount);
}

static bool holds_number(const char *directory, const char *name)
{
    char value[32];
    file_read_value(directory, name, value, sizeof value);
    return value[0] >= '0' && value[0] <= '9';
}

double cgroup_quota_cpus(const char *directory)
{
    char quota[48];
    char period[24];
    file_read_value(directory, "cpu.max", quota, sizeof quota);
    bool version_1 = !*quota;
    if (version_1) {
        file_read_value(directory, "cpu.cfs_quota_us", quota, sizeof quota);
        file_read_value(directory, "cpu.cfs_period_us", period, sizeof period);
    }
    /* No quota is "max" or "-1". */
    char *rest = NULL;
    double quota_us = strtod(quota, &rest);
    return quota_us > 0 ? quota_us / strtod(version_1 ? period : rest, NULL) : __builtin_inf();
}

bool cgroup_is_limited(const Cgroup *group)
{
    AUTO_FREE char *directory = must(strdup(group->directory));
    do {
        bool at_top = strlen(directory) <= strlen(group->mount);
        /* A cpuset on the top group binds its new children too. */
        if (cgroup_quota_cpus(directory) < __builtin_inf() ||
            (!at_top && holds_number(directory, "cpuset.cpus")))
            return true;
    } while (cgroup_ascend(directory));
    return false;
}

/* The group's ancestor just below the mount, or the mount if the group is that. */
static char *top_level(const Cgroup *group)
{
    const char *below = group->directory + strlen(group->mount);
    const char *end = *below ? strchrnul(below + 1, '/') : below;
    return must(strndup(group->directory, (size_t)(end - group->directory)));
}

bool cgroup_is_idle(const Cgroup *group)
{
    AUTO_FREE char *directory = top_level(group);
    char value[8];
    file_read_value(directory, "cpu.idle", value, sizeof value);
    return strcmp(value, "1") == 0 && cgroup_is_root(group->mount);
}

bool cgroup_schedules_at_root(const Cgroup *group)
{
    if (group->version == 1)
        return has_file(group->directory, V1_ROOT_ONLY_FILE);
    AUTO_FREE char *directory = top_level(group);
    return !has_file(group->mount, V2_NON_ROOT_FILE) && !has_file(directory, "cpu.weight");
}
