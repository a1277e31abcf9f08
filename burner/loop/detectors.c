#include "burner/loop/detectors.h"

#include <linux/rseq.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel demands this word before a sequence's abort address. The values are glibc's. */
#if defined(__x86_64__)
#define SIGNATURE 0x53053053
#else
#define SIGNATURE 0xd428bc00
#endif

/* A thread has one rseq area. glibc registers it since 2.35; with other C libraries it is ours to.
 */
extern const ptrdiff_t libc_rseq_offset __asm__("__rseq_offset") __attribute__((weak));
extern const unsigned int libc_rseq_size __asm__("__rseq_size") __attribute__((weak));

Detectors detectors_open(void)
{
    static const uint32_t landing[] = {SIGNATURE, 0};
    static struct rseq_cs nowhere;
    static struct rseq own;
    nowhere.start_ip = nowhere.abort_ip = (uintptr_t)&landing[1];
    bool by_libc = &libc_rseq_size && libc_rseq_size > 0;
    char *area = by_libc ? (char *)__builtin_thread_pointer() + libc_rseq_offset : (char *)&own;
    bool registered = by_libc || syscall(SYS_rseq, &own, sizeof own, 0, SIGNATURE) == 0;
    return (Detectors){(volatile uint64_t *)(area + offsetof(struct rseq, rseq_cs)),
                       registered ? (uintptr_t)&nowhere : 0};
}
