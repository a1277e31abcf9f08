/* The sampler, on a segment in which the test plays the burners. */
#include "reporter/source/sampler.h"
#include "tests/unit/check.h"

static Error error;
static SegmentData *data;
static Segment segment;
static Sampler sampler;

static void soak(int64_t ns)
{
    for (Slot *slot = data->slots; slot < data->slots + segment.slot_count; slot++) {
        counter_add(&slot->tally[TALLY_SOAKED_NS], ns * (slot->cpu - 7999));
        counter_add(&slot->tally[TALLY_SLICES], 1);
        counter_set(&slot->heartbeat_ns, (uint64_t)(now_ns() + NS_PER_S));
    }
}

/* No launcher holds this segment, so a sample fails as soon as the burners stand still. */
static void open_on(const char *list)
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
    open_on("8000,8002");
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
    open_on("all");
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
    open_on("all");
    assert_false(sampler_take(&sampler, &error));
    soak(1000 * NS_PER_S);
    assert_false(sampler_take(&sampler, &error));
}

int main(void)
{
    RUN(CASE(a_sample_is_the_gain_of_the_chosen_slots_and_changes_none),
        CASE(a_restart_spoils_one_sample_of_one_cpu_and_stays_out_of_the_sum),
        CASE(burners_that_stand_still_or_jump_are_not_believed));
}
