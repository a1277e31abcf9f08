#include "config/store.h"

#include "common/file.h"
#include "common/filename.h"

#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>

/* Under sudo, HOME can still be the user's. Root then writes as the owner of the place. */
static void act_as_owner(const char *directory)
{
    AUTO_FREE char *existing = must(strdup(directory));
    struct stat status;
    while (stat(existing, &status) != 0) {
        char *parent = file_directory(existing);
        bool at_top = strcmp(parent, existing) == 0;
        free(existing);
        existing = parent;
        if (at_top)
            return;
    }
    setfsgid(status.st_gid);
    setfsuid(status.st_uid);
}

static bool make_directories(char *directory, Error *error)
{
    for (char *end = directory; *end;) {
        end = strchrnul(end + 1, '/');
        char cut = *end;
        *end = '\0';
        if (mkdir(directory, 0755) != 0 && errno != EEXIST)
            return fail_errno(error, "cannot create %s", directory);
        *end = cut;
    }
    return true;
}

static bool merge(const Calibration *measured, const char *path, StoreMode mode, Error *error)
{
    AUTO_FREE Calibration *merged = must(calloc(1, sizeof *merged));
    bool exists = access(path, F_OK) == 0;
    if (exists && !calibration_load(merged, path, error))
        return false;
    if (exists && !conditions_match(&merged->conditions, &measured->conditions)) {
        if (mode == STORE_ADD && !conditions_outdated(&merged->conditions, &measured->conditions))
            return fail(error, "%s is for another CPU model or burn loop; 'dtop -c' replaces it",
                        path);
        memset(merged, 0, sizeof *merged);
    }
    merged->conditions = measured->conditions;
    for (uint32_t cpu = 0; cpu < CPU_LIMIT; cpu++)
        if (baseline_known(&measured->cpus[cpu]) &&
            (mode == STORE_REPLACE || !baseline_known(&merged->cpus[cpu])))
            merged->cpus[cpu] = measured->cpus[cpu];
    AUTO_FREE char *text = calibration_format(merged);
    return file_replace(path, text, strlen(text), true, NULL, error);
}

bool calibration_store(const Calibration *measured, const char *path, StoreMode mode, Error *error)
{
    AUTO_FREE char *directory = file_directory(path);
    if (geteuid() == 0)
        act_as_owner(directory);
    AUTO_CLOSE int lock =
        make_directories(directory, error) ? file_lock_directory(directory, error) : -1;
    bool stored = lock >= 0 && merge(measured, path, mode, error);
    setfsuid(geteuid());
    setfsgid(getegid());
    return stored;
}
