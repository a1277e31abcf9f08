#include "reporter/source/replay.h"

#include "common/clock.h"

#include <math.h>

static bool choose_recorded_cpus(ReplayFeed *replay, Error *error)
{
    const Run *recorded = &replay->recording.run;
    const char *list = replay->request.cpus ? replay->request.cpus : "all";
    AUTO_FREE char *recorded_list = run_cpu_list(recorded);
    CpuSet present = run_cpus(recorded);
    CpuSet wanted;
    if (!cpus_parse(list, &present, &wanted, error))
        return false;
    if (cpus_count(&wanted) == 0 || cpus_first_outside(&wanted, &present) >= 0)
        return fail(error, "%s has CPUs %s, not all of %s", replay->recording.lines.name,
                    recorded_list, list);
    Run *run = &replay->run;
    *run = *recorded;
    run->count = 0;
    run->cpus = must(calloc(recorded->count, sizeof *run->cpus));
    replay->chosen = must(calloc(recorded->count, sizeof *replay->chosen));
    for (uint32_t i = 0; i < recorded->count; i++)
        if (cpus_has(&wanted, recorded->cpus[i].id)) {
            replay->chosen[run->count] = i;
            run->cpus[run->count++] = recorded->cpus[i];
        }
    return true;
}

/* Both bases can be had from any reading. */
static void rebase(Row *row, bool score_basis)
{
    double *value = row->value;
    value[COLUMN_UTIL] =
        score_basis ? 100 - value[COLUMN_PERF] : value[COLUMN_TASK] + value[COLUMN_IRQ];
    if (isnan(value[COLUMN_UTIL]) && row->state != STATE_NONE)
        *row = row_without_reading(row->cpu, "the score basis needs a calibrated score");
}

/* Names and the costs of phases are sums over all the recorded CPUs, and say nothing of a part. */
static bool has_all_cpus(const ReplayFeed *replay)
{
    return replay->run.count == replay->recording.run.count;
}

static void select_events(const ReplayFeed *replay, const Events *recorded, Events *selected)
{
    const Recording *recording = &replay->recording;
    int64_t from_time_ns =
        recording->latest.time_ns - (recording->offset_ns - replay->request.from_ns);
    events_clear(selected);
    selected->spikes_missed = recorded->spikes_missed;
    for (uint32_t i = 0; i < recorded->spike_count; i++) {
        const Spike *spike = &recorded->spikes[i];
        if (run_index_of(&replay->run, spike->cpu) >= 0 &&
            spike->length_us * NS_PER_US >= (double)replay->request.spike_ns)
            events_add_spike(selected, spike);
    }
    for (uint32_t i = 0; has_all_cpus(replay) && i < recorded->phase_count; i++)
        if (!replay->request.from_ns || recorded->phases[i].time_ns >= from_time_ns)
            events_add_phase(selected, &recorded->phases[i]);
}

static const Reading *select_from(ReplayFeed *replay, const Reading *recorded)
{
    const ReplayRequest *request = &replay->request;
    const Recording *recording = &replay->recording;
    bool same_basis = !request->sets_basis ||
                      (recording->described && request->score_basis == recording->run.score_basis);
    if (same_basis && has_all_cpus(replay) && !request->spike_ns && !request->from_ns)
        return recorded;
    Reading *selected = &replay->selected;
    selected->time_ns = recorded->time_ns;
    selected->start_ns = recorded->start_ns;
    selected->elapsed_ns = recorded->elapsed_ns;
    memcpy(selected->phase, recorded->phase, sizeof selected->phase);
    select_events(replay, &recorded->events, &selected->events);
    if (replay->run.has_who)
        who_copy(&selected->who, &recorded->who);
    selected->calibrated =
        has_all_cpus(replay) ? recorded->calibrated : !isnan(run_noise_pct(&replay->run));
    for (uint32_t i = 0; i < selected->count; i++) {
        selected->cpus[i] = recorded->cpus[replay->chosen[i]];
        if (!same_basis)
            rebase(&selected->cpus[i], request->score_basis);
        if (selected->gaps)
            selected->gaps[i] = recorded->gaps[replay->chosen[i]];
    }
    reading_finish(selected);
    return selected;
}

/* A reading counts as being where its middle is. */
static Next read_selected(ReplayFeed *replay, const Reading **reading, Error *error)
{
    Recording *recording = &replay->recording;
    int64_t middle_ns = -1;
    while (middle_ns < replay->request.from_ns) {
        Next step = recording_read(recording, error);
        replay->ended = step == NEXT_ENDED;
        if (step != NEXT_READY)
            return step;
        middle_ns = recording->offset_ns - recording->latest.elapsed_ns / 2;
    }
    if (replay->request.to_ns && middle_ns >= replay->request.to_ns)
        return NEXT_ENDED;
    *reading = select_from(replay, &recording->latest);
    return NEXT_READY;
}

/* Which multiple of the interval has been passed, half a reading after `offset_ns`. */
static int64_t multiple_at(int64_t offset_ns, int64_t reading_ns, int64_t interval_ns)
{
    /* In halves, so that the sum cannot overflow. */
    return (offset_ns / 2 + MIN(reading_ns, interval_ns) / 4) / (interval_ns / 2);
}

/* A group ends with the reading that ends nearest to a multiple of the interval, or fills most of
 * one. */
static Next read_group(ReplayFeed *replay, const Reading **reading, Error *error)
{
    int64_t interval_ns = replay->run.interval_ns;
    int64_t first_multiple = 0;
    merge_clear(&replay->group);
    for (bool full = false; !full;) {
        Next step = read_selected(replay, reading, error);
        if (step == NEXT_ENDED && replay->group.parts > 0)
            break;
        if (step != NEXT_READY)
            return step;
        merge_add(&replay->group, *reading);
        events_add_all(&replay->group.merged.events, &(*reading)->events);
        int64_t length_ns = (*reading)->elapsed_ns;
        int64_t end_ns = replay->recording.offset_ns - replay->request.from_ns;
        if (replay->group.parts == 1)
            first_multiple = multiple_at(MAX(end_ns - length_ns, 0), length_ns, interval_ns);
        full = multiple_at(end_ns, length_ns, interval_ns) > first_multiple ||
               length_ns > interval_ns / 4 * 3;
    }
    *reading = merge_result(&replay->group);
    return NEXT_READY;
}

static void keep_bookmark(ReplayFeed *replay)
{
    if (replay->index == replay->stride * REPLAY_BOOKMARKS) {
        for (size_t i = 0; i < REPLAY_BOOKMARKS / 2; i++)
            replay->bookmarks[i] = replay->bookmarks[2 * i];
        replay->stride *= 2;
    }
    if (replay->index % replay->stride == 0)
        replay->bookmarks[replay->index / replay->stride] = recording_bookmark(&replay->recording);
}

static Next next(Feed *feed, int wake_fd, bool last, const Reading **reading, Error *error)
{
    (void)wake_fd;
    (void)last;
    ReplayFeed *replay = (ReplayFeed *)feed;
    keep_bookmark(replay);
    Next step = (replay->request.interval_ns ? read_group : read_selected)(replay, reading, error);
    if (step == NEXT_ENDED && replay->index == 0) {
        error_set(error, 0, "%s holds no readings", replay->recording.lines.name);
        if (replay->recording.offset_ns)
            error_set(error, 0, "%s between --from and --to", error->text);
        if (replay->recording.offset_ns && replay->ended)
            error_set(error, 0, "%s; it lasts %.1f s", error->text,
                      to_seconds(replay->recording.offset_ns));
        return NEXT_FAILED;
    }
    if (step == NEXT_READY) {
        merge_add(&replay->whole, *reading);
        replay->index++;
    }
    return step;
}

/* The recorded summary is from the counters themselves, and so the better one. */
static const Reading *summary(Feed *feed)
{
    ReplayFeed *replay = (ReplayFeed *)feed;
    const Reading *recorded = recording_summary(&replay->recording);
    bool all_of_it =
        replay->ended && replay->whole.merged.elapsed_ns == replay->recording.offset_ns;
    return recorded && all_of_it ? select_from(replay, recorded) : merge_result(&replay->whole);
}

static const Events *last_events(Feed *feed)
{
    ReplayFeed *replay = (ReplayFeed *)feed;
    if (replay->ended)
        select_events(replay, &replay->recording.events, &replay->last_events);
    return &replay->last_events;
}

static bool check_names(ReplayFeed *replay, Error *error)
{
    const ReplayRequest *request = &replay->request;
    const char *name = replay->recording.lines.name;
    Run *run = &replay->run;
    if (request->needs_who && !run->has_who)
        return fail(error, "%s holds no names; record with --who", name);
    if (request->needs_who && !has_all_cpus(replay))
        return fail(error, "the names in %s are for all its CPUs together; leave out -P", name);
    if (request->needs_who && request->who_by != WHO_GROUPINGS && replay->recording.described &&
        request->who_by != run->who_by)
        return fail(error, "the names in %s are by %s; --who-by is chosen when recording", name,
                    who_by_names[run->who_by]);
    if (request->spike_ns && replay->recording.described &&
        (run->spike_ns == 0 || request->spike_ns < run->spike_ns))
        return fail(error, "%s holds no spikes%s; record with --spikes", name,
                    run->spike_ns ? " that short" : "");
    run->has_who &= has_all_cpus(replay);
    run->spike_ns = MAX(run->spike_ns, request->spike_ns);
    return true;
}

static uint64_t go_back(Feed *feed, uint64_t index)
{
    ReplayFeed *replay = (ReplayFeed *)feed;
    replay->index = index - index % replay->stride;
    recording_go_back(&replay->recording, replay->bookmarks[index / replay->stride]);
    merge_clear(&replay->whole);
    return replay->index;
}

bool replay_open(ReplayFeed *replay, const ReplayRequest *request, Error *error)
{
    *replay =
        (ReplayFeed){{&replay->run, next, summary, .last_events = last_events, .rewind = go_back},
                     *request,
                     .stride = 1};
    if (!recording_open(&replay->recording, request->path, request->gaps, request->may_go_back,
                        error) ||
        !choose_recorded_cpus(replay, error) || !check_names(replay, error))
        return false;
    Run *run = &replay->run;
    if (request->interval_ns && request->interval_ns < run->interval_ns)
        return fail(error, "%s has a reading every %g s; -i can only be longer",
                    replay->recording.lines.name, to_seconds(run->interval_ns));
    run->interval_ns = MAX(run->interval_ns, request->interval_ns);
    run->score_basis = request->sets_basis ? request->score_basis : run->score_basis;
    replay->selected = reading_open(run->count, run->has_gaps);
    replay->group = merge_open(run->count, run->has_gaps);
    replay->whole = merge_open(run->count, run->has_gaps);
    return true;
}

void replay_close(ReplayFeed *replay)
{
    recording_close(&replay->recording);
    run_free(&replay->run);
    free(replay->chosen);
    reading_close(&replay->selected);
    events_clear(&replay->last_events);
    merge_close(&replay->group);
    merge_close(&replay->whole);
}
