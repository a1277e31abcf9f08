/*
 * Kernel work at a steady rate, for tests and the benchmark:
 *
 *   kernel_load KIND SECONDS COUNT PERIOD_US CPU
 *
 * Does COUNT operations in each period; a period of 0 means without a pause. The work lands on CPU.
 * Prints "ready", and runs until SECONDS or a signal.
 */
#include "common/clock.h"
#include "common/sys/cpus.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/timerfd.h>

enum { PAGE = 4096, FILE_PAGES = 4096 };

static int64_t count, period_ns, period_start_ns;
static uint32_t cpu;
static int sender, receiver, *timers;
static char *pages;

static int checked(int result)
{
    if (result < 0) {
        perror("kernel_load");
        exit(EXIT_FAILURE);
    }
    return result;
}

/* The caller pins us to another CPU, and steers loopback's receive processing (RPS) to CPU. */
static void connect_over_loopback(int type)
{
    struct sockaddr_in self = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof self;
    receiver = checked(socket(AF_INET, type, 0));
    sender = checked(socket(AF_INET, type, 0));
    checked(bind(receiver, (struct sockaddr *)&self, size));
    checked(getsockname(receiver, (struct sockaddr *)&self, &size));
    if (type == SOCK_STREAM)
        checked(listen(receiver, 1));
    checked(connect(sender, (struct sockaddr *)&self, size));
}

static void open_udp(void)
{
    connect_over_loopback(SOCK_DGRAM);
}

static void open_tcp(void)
{
    connect_over_loopback(SOCK_STREAM);
    receiver = checked(accept(receiver, NULL, NULL));
    setsockopt(sender, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

static void send_datagram(int64_t index)
{
    (void)index;
    send(sender, (char[64]){0}, 64, 0);
}

static void send_segment(int64_t index)
{
    static char data[1 << 16];
    send(sender, data, 1400, MSG_DONTWAIT);
    if (index == count - 1)
        while (recv(receiver, data, sizeof data, MSG_DONTWAIT) > 0)
            continue;
}

static void move_to_cpu(void)
{
    checked(cpus_pin(0, cpu) ? 0 : -1);
}

/* Nobody waits for them, so they cost interrupts and no switches. */
static void open_timers(void)
{
    move_to_cpu();
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max = MAX(files.rlim_max, (rlim_t)count + 64);
    setrlimit(RLIMIT_NOFILE, &files);
    int poller = checked(epoll_create1(0));
    timers = must(calloc((size_t)count, sizeof *timers));
    for (int64_t i = 0; i < count; i++) {
        timers[i] = checked(timerfd_create(CLOCK_MONOTONIC, 0));
        checked(epoll_ctl(poller, EPOLL_CTL_ADD, timers[i], &(struct epoll_event){EPOLLIN}));
    }
}

static void set_timer(int64_t index, int64_t after_ns)
{
    struct itimerspec due = {.it_value = to_timespec(period_start_ns + after_ns)};
    if (clock_ns(CLOCK_MONOTONIC) < period_start_ns + after_ns) /* We may have been stopped. */
        timerfd_settime(timers[index], TFD_TIMER_ABSTIME, &due, NULL);
}

/* One interrupt each, over the last three quarters of the period. */
static void set_timer_apart(int64_t index)
{
    set_timer(index, period_ns / 4 + period_ns * 3 / 4 * index / count);
}

/* One long interrupt for all. */
static void set_timer_together(int64_t index)
{
    set_timer(index, period_ns * 6 / 10);
}

static void do_nothing(int64_t index)
{
    (void)index;
}

static void map_pages(void)
{
    void *map = mmap(NULL, (size_t)count * PAGE, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pages = must(map == MAP_FAILED ? NULL : map);
    madvise(pages, (size_t)count * PAGE, MADV_NOHUGEPAGE);
}

/* In the current directory, which must be on a disk. */
static void open_disk(void)
{
    move_to_cpu();
    map_pages();
    receiver = checked(open(".", O_TMPFILE | O_RDWR, 0600));
    memset(pages, 1, PAGE);
    for (int i = 0; i < FILE_PAGES; i++)
        checked((int)write(receiver, pages, PAGE));
    checked(fsync(receiver));
    checked(fcntl(receiver, F_SETFL, O_DIRECT));
}

static void read_block(int64_t index)
{
    (void)index;
    checked((int)pread(receiver, pages, PAGE, lrand48() % FILE_PAGES * PAGE));
}

static void open_faults(void)
{
    move_to_cpu();
    map_pages();
}

static void touch_page(int64_t index)
{
    pages[index * PAGE] = 1;
    if (index == count - 1)
        madvise(pages, (size_t)count * PAGE, MADV_DONTNEED);
}

/* Shootdowns reach only CPUs that run one of our threads. This one has fixed work in each period.
 */
static void *be_shot_at(void *nothing)
{
    move_to_cpu();
    for (;;) {
        sleep_until((clock_ns(CLOCK_MONOTONIC) / period_ns + 1) * period_ns);
        for (volatile int64_t i = 0; i < count * 2000; i = i + 1)
            continue;
    }
    return nothing;
}

static void open_shootdowns(void)
{
    map_pages();
    checked(-pthread_create(&(pthread_t){0}, NULL, be_shot_at, NULL));
}

static void drop_page(int64_t index)
{
    pages[index * PAGE] = 1;
    madvise(pages + index * PAGE, PAGE, MADV_DONTNEED);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*open)(void);
        void (*operate)(int64_t index);
    } kinds[] = {
        {"udp", open_udp, send_datagram},         {"tcp", open_tcp, send_segment},
        {"timers", open_timers, set_timer_apart}, {"long-irq", open_timers, set_timer_together},
        {"wake", move_to_cpu, do_nothing},        {"disk", open_disk, read_block},
        {"faults", open_faults, touch_page},      {"shootdowns", open_shootdowns, drop_page},
    };
    size_t kind = 0;
    while (argc == 6 && kind < COUNT_OF(kinds) && strcmp(argv[1], kinds[kind].name) != 0)
        kind++;
    if (argc != 6 || kind == COUNT_OF(kinds))
        return 2;
    alarm((unsigned)strtoul(argv[2], NULL, 10));
    count = strtoll(argv[3], NULL, 10);
    period_ns = (int64_t)(strtod(argv[4], NULL) * 1e3);
    cpu = (uint32_t)strtoul(argv[5], NULL, 10);
    prctl(PR_SET_TIMERSLACK, 1);
    kinds[kind].open();
    puts("ready");
    fflush(stdout);
    for (;;) {
        if (period_ns) {
            period_start_ns = (clock_ns(CLOCK_MONOTONIC) / period_ns + 1) * period_ns;
            sleep_until(period_start_ns);
        }
        for (int64_t i = 0; i < count; i++)
            kinds[kind].operate(i);
    }
}
