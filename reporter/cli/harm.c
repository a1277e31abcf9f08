#include "reporter/cli/harm.h"

#include "common/json.h"
#include "common/segment/attach.h"
#include "common/signals.h"
#include "common/wait.h"
#include "reporter/cli/speed.h"
#include "reporter/model/stats.h"

#include <math.h>

/* Many short turns, so that the self-test stays within 15 s and a stall spoils few of them. */
enum { TURNS = 8 };
#define TURN_NS (50 * NS_PER_MS)

/* Smaller differences come and go by themselves. */
#define NOTABLE_PCT 5.0
#define NOTABLE_STALL_NS (50 * NS_PER_MS)

enum { COMPUTING, WAKING, WAKING_ACROSS, DIRECT_IO, LOADS };
enum { WITHOUT, WITH };

static const struct {
    const char *name, *key;
} loads[LOADS] = {[COMPUTING] = {"computing", "computing"},
                  [WAKING] = {"waking", "waking"},
                  [WAKING_ACROSS] = {"waking another CPU", "waking_across"},
                  [DIRECT_IO] = {"direct I/O", "io"}};

typedef struct {
    CpuSet cpus; /* those with a burner */
    double speeds[2][LOADS][TURNS];
    int64_t stolen_ns[2];
} Timings;

static int64_t read_stolen_ns(KernelFile *stat)
{
    return kernel_file_read(stat) ? procstat_total(stat->text).ns[KERNEL_STEAL] : 0;
}

static void take_turn(Timings *timings, int side, int turn)
{
    CLEANUP(kernel_file_close) KernelFile stat = kernel_file_open_genuine(PROCSTAT_PATH);
    timings->stolen_ns[side] -= read_stolen_ns(&stat);
    double(*speeds)[TURNS] = timings->speeds[side];
    speeds[COMPUTING][turn] = speed_of_computing(TURN_NS);
    speeds[WAKING][turn] = speed_of_waking(&timings->cpus, TURN_NS);
    speeds[WAKING_ACROSS][turn] = speed_of_waking_across(&timings->cpus, TURN_NS);
    speeds[DIRECT_IO][turn] = speed_of_io(TURN_NS);
    timings->stolen_ns[side] += read_stolen_ns(&stat);
}

static bool burners_awake(const char *name)
{
    CLEANUP(segment_close) Segment segment = SEGMENT_CLOSED;
    Error ignored;
    if (set_find(&segment, name, &ignored) != SET_RUNNING)
        return false;
    /* An on-demand set takes a moment to notice that we have left. */
    for (Wait wait = wait_up_to(100 * NS_PER_MS); !atomic_load(&segment.data->parked);)
        if (!wait_more(&wait))
            return true;
    return false;
}

/* Each turn is set against its neighbour, since the machine's speed drifts. */
static double median_slowdown_pct(const Timings *timings, int load)
{
    double kept[TURNS];
    for (int turn = 0; turn < TURNS; turn++)
        kept[turn] = timings->speeds[WITH][load][turn] / timings->speeds[WITHOUT][load][turn];
    return 100 * (1 - median(kept, TURNS));
}

static void put_timings(Buffer *out, const Timings *timings, bool json)
{
    bool stalls = timings->stolen_ns[WITH] - timings->stolen_ns[WITHOUT] >= NOTABLE_STALL_NS;
    bool notable = stalls;
    if (json)
        json_begin_line(out, "harm");
    else
        buffer_text(out, "Slowdown beside burners:");
    for (int load = 0; load < LOADS; load++) {
        double slowdown_pct = median_slowdown_pct(timings, load);
        notable |= slowdown_pct > NOTABLE_PCT;
        if (json) {
            json_fixed(out, loads[load].key, slowdown_pct, 1);
            continue;
        }
        buffer_printf(out, "%s %s ", load ? "," : "", loads[load].name);
        buffer_number(out, slowdown_pct, 0, 1, "not measured");
        buffer_text(out, isnan(slowdown_pct)           ? ""
                         : slowdown_pct > NOTABLE_PCT  ? "% (!)"
                         : slowdown_pct < -NOTABLE_PCT ? "% (a gain)"
                                                       : "%");
    }
    if (json) {
        json_figure(out, "stalled_s", to_seconds(timings->stolen_ns[WITH]));
        json_figure(out, "stalled_alone_s", to_seconds(timings->stolen_ns[WITHOUT]));
        json_flag(out, "notable", notable);
        json_end_line(out);
        return;
    }
    buffer_printf(
        out, ".\nStalls by the host: %.2f s with burners, %.2f s without%s.\n%s",
        to_seconds(timings->stolen_ns[WITH]), to_seconds(timings->stolen_ns[WITHOUT]),
        stalls ? " (!)" : "",
        notable
            ? "Burners do the harm marked (!). Burn fewer CPUs with -P, or none with --no-burn.\n"
            : "");
}

bool harm_measure(Attachment *attachment, const SetRequest *request, bool json, Buffer *out,
                  Error *error)
{
    Timings timings = {run_cpus(&attachment->run)};
    for (int turn = 0; turn < TURNS; turn++) {
        take_turn(&timings, WITH, turn);
        attachment_close(attachment);
        if (burners_awake(request->name)) {
            buffer_text(
                out,
                json
                    ? ""
                    : "Slowdown beside burners: not measured, as this set does not stop for us.\n");
            return true;
        }
        take_turn(&timings, WITHOUT, turn);
        if (signals_stop_requested())
            return fail(error, "interrupted");
        if (turn + 1 < TURNS && !attachment_open(attachment, request, error))
            return false;
    }
    put_timings(out, &timings, json);
    return true;
}
