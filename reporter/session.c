#include "reporter/session.h"

#include "common/segment/attach.h"
#include "reporter/source/starter.h"

#include <math.h>

static bool select_cpus(Session *session, Error *error)
{
    const Segment *segment = &session->segment;
    const char *list = session->options->cpus ? session->options->cpus : "all";
    if (!cpus_parse(list, &segment->cpus, &session->cpus, error))
        return false;
    if (cpus_count(&session->cpus) > 0 && cpus_first_outside(&session->cpus, &segment->cpus) < 0)
        return true;
    AUTO_FREE char *covered = cpus_format(&segment->cpus);
    return fail(error, "set '%s' runs on CPUs %s, not on all of %s; start another set with -N",
                segment->name, covered, list);
}

bool session_open(Session *session, const Options *options, Error *error)
{
    *session = (Session){.options = options, .segment = SEGMENT_CLOSED};
    bool attached = options->program == PROGRAM_DTOP
                        ? starter_attach(&session->segment, options, error)
                        : set_attach(&session->segment, options->name, error) == SET_RUNNING;
    if (!attached || !select_cpus(session, error) ||
        !sampler_open(&session->sampler, &session->segment, &session->cpus, error))
        return false;
    uint32_t count = session->sampler.count;
    session->baselines = must(calloc(count, sizeof *session->baselines));
    session->sums = must(calloc(count, sizeof *session->sums));
    session->reading = (Reading){count, must(calloc(count, sizeof(Row)))};
    return true;
}

void session_close(Session *session)
{
    sampler_close(&session->sampler);

    set_detach(&session->segment);
    free(session->baselines);
    free(session->sums);
    free(session->reading.cpus);
}

bool session_begin(Session *session, int64_t interval_ns, Error *error)
{
    for (uint32_t i = 0; i < session->sampler.count; i++)
        session->sums[i] = (Delta){0};
    session->sum_elapsed_ns = 0;
    if (!sampler_zero(&session->sampler, interval_ns, error))
        return false;
    session->pacer = pacer_start(interval_ns);
    return true;
}

bool session_sample(Session *session, Error *error)
{
    Sampler *sampler = &session->sampler;
    if (!sampler_take(sampler, error))
        return false;
    for (uint32_t i = 0; i < sampler->count; i++)
        delta_add(&session->sums[i], &sampler->deltas[i]);
    session->sum_elapsed_ns += sampler->elapsed_ns;
    session->reading.time_ns = sampler->real_ns;
    return true;
}

Step session_wait(Session *session, int wake_fd, Error *error)
{
    switch (pacer_wait(&session->pacer, wake_fd)) {
    case PACE_DUE:
        return session_sample(session, error) ? STEP_SAMPLED : STEP_FAILED;
    case PACE_WOKEN:
        return sampler_check(&session->sampler, error) ? STEP_WOKEN : STEP_FAILED;
    default:
        return STEP_STOPPED;
    }
}

Step session_next(Session *session, Error *error)
{
    Step step = STEP_WOKEN;
    while (step == STEP_WOKEN)
        step = session_wait(session, -1, error);
    return step;
}

static const Reading *compute(Session *session, const Delta *deltas, int64_t elapsed_ns)
{
    Reading *reading = &session->reading;
    for (uint32_t i = 0; i < reading->count; i++)
        reading->cpus[i] =
            row_compute((int)session->sampler.probes[i].cpu, &deltas[i], &session->baselines[i],
                        session->options->basis == BASIS_SCORE);
    reading->all = row_total(reading->cpus, reading->count);
    reading->calibrated = !isnan(session_noise_pct(session));
    reading->elapsed_ns = elapsed_ns;
    return reading;
}

const Reading *session_reading(Session *session)
{
    return compute(session, session->sampler.deltas, session->sampler.elapsed_ns);
}

const Reading *session_summary(Session *session)
{
    for (Delta *sum = session->sums; sum < session->sums + session->sampler.count; sum++)
        sum->longest_gap_ns = MAX(sum->longest_gap_ns, sum->open_gap_ns);
    return compute(session, session->sums, session->sum_elapsed_ns);
}

double session_noise_pct(const Session *session)
{
    double sum = 0;
    for (uint32_t i = 0; i < session->sampler.count; i++)
        sum += baseline_known(&session->baselines[i]) ? session->baselines[i].noise_pct : NAN;
    return sum / session->sampler.count;
}
