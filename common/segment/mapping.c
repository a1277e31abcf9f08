#include "common/segment/mapping.h"

#include "common/base.h"

#include <signal.h>
#include <sys/mman.h>

/* A launcher maps its own segment and one rival's at most. */
static struct {
    const char *volatile start;
    volatile size_t size;
} mappings[2];

static bool is_mapped(const char *address)
{
    for (size_t i = 0; i < COUNT_OF(mappings); i++)
        if (mappings[i].start &&
            (uintptr_t)address - (uintptr_t)mappings[i].start < mappings[i].size)
            return true;
    return false;
}

/* Puts `start` in the place of `old`, where NULL stands for a free entry. */
static void note_mapping(const void *old, const void *start, size_t size)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(mappings) && mappings[i].start != old)
        i++;
    mappings[i].size = size;
    mappings[i].start = start;
}

/*
 * Touching a mapping whose file has shrunk raises SIGBUS. Put a page of zeroes there and go on:
 * segment_intact() then reports the cause before any of it is believed. Any other fault is fatal.
 */
static void patch_lost_page(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_code <= 0) { /* sent by a process, as a way to end us */
        raise(SIGTERM);
        return;
    }
    size_t page = (size_t)getpagesize();
    char *address = (char *)info->si_addr - (uintptr_t)info->si_addr % page;
    if (info->si_code != BUS_ADRERR || !is_mapped(info->si_addr) ||
        mmap(address, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) == MAP_FAILED) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
}

void *mapping_open(int fd, size_t size, int protection)
{
    struct sigaction action = {.sa_sigaction = patch_lost_page, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
    void *start = mmap(NULL, size, protection, MAP_SHARED, fd, 0);
    if (start == MAP_FAILED)
        return NULL;
    note_mapping(NULL, start, size);
    return start;
}

void mapping_close(void *start, size_t size)
{
    note_mapping(start, NULL, 0);
    munmap(start, size);
}
