#include "common/sys/kernel_file.h"

#include <fcntl.h>
#include <sys/vfs.h>

KernelFile kernel_file_open(const char *path)
{
    enum { FIRST_CAPACITY = 4096 };
    char *text = must(calloc(1, FIRST_CAPACITY));
    return (KernelFile){path ? open(path, O_RDONLY | O_CLOEXEC) : -1, text, FIRST_CAPACITY};
}

bool kernel_file_is_made_up(const char *path)
{
    enum { FUSE_MAGIC = 0x65735546 };
    struct statfs system;
    return statfs(path, &system) == 0 && system.f_type == FUSE_MAGIC;
}

KernelFile kernel_file_open_genuine(const char *path)
{
    return kernel_file_open(kernel_file_is_made_up(path) ? NULL : path);
}

void kernel_file_close(KernelFile *file)
{
    if (file->text)
        close_descriptor(&file->fd);
    free(file->text);
    file->text = NULL;
}

bool kernel_file_read(KernelFile *file)
{
    for (size_t size = 0; file->fd >= 0;) {
        ssize_t length = pread(file->fd, file->text + size, file->capacity - 1 - size, (off_t)size);
        if (length < 0)
            return false;
        size += (size_t)length;
        file->text[size] = '\0';
        if (size == file->capacity - 1) {
            file->capacity *= 2;
            file->text = must(realloc(file->text, file->capacity));
        } else if (length == 0 || !file->in_pieces) {
            break;
        }
    }
    return true;
}
