/* The sampler, on a segment in which the test plays the burners. */
#include "reporter/source/sampler.h"
#include "tests/unit/check.h"

#include <sys/syscall.h>

static Error error;
static SegmentData *data;
static Segment segment;
static Sampler sampler;

static int slow_fd = -1;
static int slow_reads;

/* In place of the C library's, to play a machine whose /proc/stat is slow. */
ssize_t slow_pread(int fd, void *text, size_t size, off_t offset) __asm__("pread");
ssize_t slow_pread(int fd, void *text, size_t size, off_t offset)
{
    if (fd == slow_fd && offset == 0) {
        slow_reads++;
        sleep_ns(20 * NS_PER_MS);
    }
    return syscall(SYS_pread64, fd, text, size, offset);
}

static void soak(int64_t ns)
{
    for (Slot *slot = data->slots; slot < data->slots + segment.slot_count; slot++) {
        counter_add(&slot->tally[TALLY_SOAKED_NS], ns * (slot->cpu - 7999));
        counter_add(&slot->tally[TALLY_SLICES], 1);
        counter_set(&slot->heartbeat_ns, (uint64_t)(now_ns() + NS_PER_S));
    }
}

/* No launcher holds this segment, so a sample fails as soon as the burners stand still. */
static void open_on(const char *list, bool slow)
{
    sampler_close(&sampler);
    free(data);
    segment = (Segment){"made-up", -1, .size = segment_size(3), .slot_count = 3};
    segment.data = data = memset(must(aligned_alloc(SLOT_ALIGN, segment.size)), 0, segment.size);
    *data = (SegmentData){SEGMENT_MAGIC, .ready = true};
    for (uint32_t i = 0; i < 3; i++) {
        data->slots[i].cpu = 8000 + i;
        data->slots[i].generation = 1;
        cpus_add(&segment.cpus, 8000 + i);
    }
    CpuSet cpus;
    assert_true(cpus_parse(list, &segment.cpus, &cpus, &error));
    assert_true(sampler_open(&sampler, &segment, &cpus, false, &error));
    slow_fd = slow ? sampler.kernel.stat.fd : -1;
    soak(5);
    assert_false(sampler_begin(&sampler, NS_PER_S, &(Pacer){0}, &error));
    assert_mentions(&error, "launcher died");
}

/* Each heartbeat lies a second ahead of the last, as if the burners had only just looked up. */
static void take(int64_t soaked_ns)
{
    soak(soaked_ns);
    for (uint32_t i = 0; i < 3; i++)
        counter_add(&data->slots[i].heartbeat_ns,
                    NS_PER_S * (int64_t)counter_get(&data->slots[i].tally[TALLY_SLICES]));
    assert_true(sampler_take(&sampler, &error));
}

TEST(a_sample_is_the_gain_of_the_chosen_slots_and_changes_none)
{
    open_on("8000,8002", false);
    take(100);
    take(1000);
    assert_int_equal(sampler.count, 2);
    assert_int_equal(sampler.deltas[0].tally[TALLY_SOAKED_NS], 1000);
    assert_int_equal(sampler.deltas[1].tally[TALLY_SOAKED_NS], 3000);
    assert_int_equal(sampler.sums[1].tally[TALLY_SOAKED_NS], 3300);
    assert_int_equal(counter_get(&data->slots[2].tally[TALLY_SOAKED_NS]), 3315);
}

TEST(a_restart_spoils_one_sample_of_one_cpu_and_stays_out_of_the_sum)
{
    open_on("all", false);
    counter_add(&data->slots[1].generation, 2);
    take(100);
    assert_null(sampler.deltas[0].fault);
    assert_non_null(sampler.deltas[1].fault);
    take(7);
    assert_null(sampler.deltas[1].fault);
    assert_int_equal(sampler.sums[1].tally[TALLY_SOAKED_NS], 14);
}

TEST(burners_that_stand_still_or_jump_are_not_believed)
{
    open_on("all", false);
    assert_false(sampler_take(&sampler, &error));
    soak(1000 * NS_PER_S);
    assert_false(sampler_take(&sampler, &error));
}

TEST(a_slow_proc_stat_is_read_once_a_sample)
{
    enum { SAMPLES = 10 };
    open_on("all", true);
    slow_reads = 0;
    for (int i = 0; i < SAMPLES; i++)
        take(100);
    /* A sample in which this test is held up rightly reads again. */
    assert_in_range(slow_reads, SAMPLES, SAMPLES * 3 / 2);
}

int main(void)
{
    RUN(CASE(a_sample_is_the_gain_of_the_chosen_slots_and_changes_none),
        CASE(a_restart_spoils_one_sample_of_one_cpu_and_stays_out_of_the_sum),
        CASE(a_slow_proc_stat_is_read_once_a_sample),
        CASE(burners_that_stand_still_or_jump_are_not_believed));
}
