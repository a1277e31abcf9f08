#include "common/filename.h"

#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>

static const char *last_component(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool file_names_descriptor(const char *path, int *fd)
{
    AUTO_FREE char *directory = file_directory(path);
    AUTO_FREE char *real = realpath(directory, NULL);
    if (!real || fnmatch("/proc/*/fd", real, 0) != 0)
        return false;
    AUTO_FREE char *self = realpath("/proc/self", NULL);
    char *end = NULL;
    long number = strtol(last_component(path), &end, 10);
    if (self && strncmp(real, self, strlen(self)) == 0 && real[strlen(self)] == '/' &&
        end > last_component(path) && !*end && number <= INT_MAX)
        *fd = (int)number;
    return true;
}

bool file_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return file_same_inode(&first, &second);
    AUTO_FREE char *target_a = file_resolve(a);
    AUTO_FREE char *target_b = file_resolve(b);
    AUTO_FREE char *directory_a = file_directory(target_a);
    AUTO_FREE char *directory_b = file_directory(target_b);
    return strcmp(last_component(target_a), last_component(target_b)) == 0 &&
           stat(directory_a, &first) == 0 && stat(directory_b, &second) == 0 &&
           file_same_inode(&first, &second);
}

char *file_resolve(const char *path)
{
    enum { MOST_LINKS = 40 };
    char *resolved = must(strdup(path));
    char link[PATH_MAX];
    for (int hops = 0; hops < MOST_LINKS; hops++) {
        ssize_t length = readlink(resolved, link, sizeof link - 1);
        if (length < 0 || file_names_descriptor(resolved, &(int){0}))
            break;
        link[length] = '\0';
        AUTO_FREE char *directory = file_directory(resolved);
        free(resolved);
        resolved = *link == '/' ? must(strdup(link)) : text_format("%s/%s", directory, link);
    }
    return resolved;
}

char *file_directory(const char *path)
{
    AUTO_FREE char *copy = must(strdup(path));
    return must(strdup(dirname(copy)));
}
