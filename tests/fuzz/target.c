#include "tests/fuzz/target.h"

#include "common/clock.h"
#include "common/number.h"
#include "common/segment/segment.h"
#include "config/arguments.h"
#include "config/settings.h"
#include "reporter/bench/plan.h"
#include "reporter/cli/monitor.h"
#include "reporter/source/kernelstat.h"
#include "reporter/source/replay.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

static Error error;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void fuzz_scalars(char *text, size_t size)
{
    (void)size;
    int64_t ns = 0;
    require(!parse_duration(text, &ns, &error) || ns >= NS_PER_MS);
    CpuSet set;
    CpuSet again;
    if (!cpus_parse(text, &(CpuSet){{5}}, &set, &error) || cpus_count(&set) == 0)
        return;
    AUTO_FREE char *list = cpus_format(&set);
    require(cpus_parse(list, &set, &again, &error) && memcmp(&set, &again, sizeof set) == 0);
}

static void fuzz_arguments(char *text, size_t size)
{
    (void)size;
    char *argv[17] = {"dtop"};
    int argc = 1;
    while (text && argc < 16)
        argv[argc++] = strsep(&text, " ");
    CLEANUP(options_free) Options options = options_default(PROGRAM_DTOP);
    if (!arguments_parse(&options, argc, argv, &error))
        return;
    require(options.interval_ns >= NS_PER_MS);
    if (options.per_match) /* libc can take any time over a pattern. */
        return;
    CLEANUP(plan_free) Plan plan = {0};
    require(!options_run_commands(&options) || !plan_make(&plan, &options, &error) ||
            plan.count <= MOST_COMMANDS);
}

/* Returns a path at which the text can be read. */
static char *as_file(const char *text, size_t size)
{
    static int fd = -1;
    if (fd < 0)
        fd = memfd_create("input", 0);
    require(ftruncate(fd, 0) == 0 && pwrite(fd, text, size, 0) == (ssize_t)size);
    return text_format("/dev/fd/%d", fd);
}

static void fuzz_settings(char *text, size_t size)
{
    CLEANUP(options_free) Options options = options_default(PROGRAM_DTOP);
    options.config = as_file(text, size);
    require(!settings_load(&options, &error) || options.mode <= MODE_PERFORMANCE);
}

static void fuzz_calibration(char *text, size_t size)
{
    AUTO_FREE char *path = as_file(text, size);
    AUTO_FREE Calibration *calibration = must(calloc(1, sizeof *calibration));
    require(!calibration_load(calibration, path, &error) || calibration->cpus[0].free_pct <= 101);
}

/* The input gives the size, the start of the header, and then CPU ids. */
static void fuzz_segment(char *text, size_t size)
{
    enum { HEAD = 64, MOST_SLOTS = 7 };
    if (size < 1 + HEAD)
        return;
    uint32_t slots = (uint8_t)text[0] & MOST_SLOTS;
    AUTO_FREE SegmentData *data = must(aligned_alloc(SLOT_ALIGN, segment_size(slots)));
    memset(data, text[0] & 8, segment_size(slots));
    memcpy(data, text + 1, HEAD);
    for (size_t i = 0; i < slots && 1 + HEAD + 4 * i + 4 <= size; i++)
        memcpy(&data->slots[i].cpu, text + 1 + HEAD + 4 * i, 4);
    CpuSet cpus;
    require(!segment_check(data, segment_size(slots), &cpus, &error) || cpus_count(&cpus) == slots);
}

/* Counters from the input's bytes, and the same bytes as /proc/stat. */
static void fuzz_counters(char *text, size_t size)
{
    Regime regime = {(IdleSource)(size % 4), procstat_accounts_irq(text),
                     cmdline_disables_nohz(text)};
    KernelCursor cursor = {text, text, 0, regime.idle_source};
    Snapshot before = {.generation = 1, .kernel.listed = true, .flushed = size & 4};
    Snapshot now = {NS_PER_S, 1, .kernel = kernelstat_parse(&cursor, 0), .flushed = size & 8};
    now.kernel.listed = true;
    size_t taken = MIN(size, sizeof now.tally);
    memcpy(now.tally, text + size - taken, taken);
    Delta delta;
    if (!delta_between(&before, &now, regime, &delta))
        return;
    Row row = row_compute(0, &delta, &(Baseline){1, 99, 1}, false);
    require(row.state == STATE_NONE || (isfinite(row.value[COLUMN_UTIL]) && row.lost_s >= 0));
}

/* Its first byte chooses the format and what is selected. */
static void fuzz_recording(char *text, size_t size)
{
    static const Format *const formats[] = {&format_text,       &format_json,  &format_csv,
                                            &format_prometheus, &format_trace, &format_classic,
                                            &format_html};
    uint8_t choice = (uint8_t)text[0];
    AUTO_FREE char *path = as_file(text + (size > 0), size - (size > 0));
    ReplayRequest request = {
        path, choice & 8 ? "1-" : NULL, .interval_ns = choice & 16 ? NS_PER_S : 0,
        .gaps = choice & 32 ? GAPS_NEEDED : GAPS_UNUSED, .sets_basis = choice & 64};
    CLEANUP(sink_close) Sink sink;
    require(sink_open(&sink, "/dev/null", -1, SINK_OVERWRITE, &error));
    MonitorOptions options = {.format = formats[choice % 8 % COUNT_OF(formats)],
                              .by = choice % 8 == 7 ? BY_CORE : BY_CPU,
                              .gaps = choice & 32,
                              .sink = &sink,
                              .recording = choice & 128 ? &sink : NULL};
    CLEANUP(replay_close) ReplayFeed replay;
    error.text[0] = '\0';
    require(
        (replay_open(&replay, &request, &error) && monitor(&replay.feed, &options, &error) == 0) ||
        error.text[0]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const targets[])(char *text, size_t size) = {
        fuzz_scalars, fuzz_arguments, fuzz_settings, fuzz_calibration,
        fuzz_segment, fuzz_counters,  fuzz_recording};
    if (size == 0)
        return 0;
    AUTO_FREE char *text = must(calloc(size, 1));
    memcpy(text, data + 1, size - 1);
    targets[data[0] % COUNT_OF(targets)](text, size - 1);
    return 0;
}
