/* A segment that shrinks under its readers. */
#include "common/segment/segment.h"
#include "tests/unit/check.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* Returns the signal that ended a child which touched a file's mapping after its truncation. */
static int touch_lost_page(bool in_segment)
{
    pid_t pid = fork();
    if (pid == 0) {
        Segment segment = SEGMENT_CLOSED;
        Error error;
        segment.fd = memfd_create("segment", 0);
        int other = memfd_create("other", 0);
        if (ftruncate(segment.fd, (off_t)segment_size(1)) != 0 || segment_map(&segment, &error) ||
            !segment.data || ftruncate(segment.fd, 0) != 0)
            _exit(EXIT_FAILURE);
        const volatile char *page =
            in_segment ? (void *)segment.data : mmap(NULL, 1, PROT_READ, MAP_SHARED, other, 0);
        _exit(*page);
    }
    int status = 0;
    waitpid(pid, &status, 0);
    return WIFSIGNALED(status) ? WTERMSIG(status) : status;
}

TEST(only_a_fault_in_the_segment_is_survived)
{
    assert_int_equal(touch_lost_page(true), 0);
    assert_int_equal(touch_lost_page(false), SIGBUS);
}

int main(void)
{
    RUN(CASE(only_a_fault_in_the_segment_is_survived));
}
