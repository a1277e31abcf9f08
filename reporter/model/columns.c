#include "reporter/model/columns.h"

const Column columns[COLUMN_COUNT] = {
    [COLUMN_UTIL] = {"util", TOTAL_MEAN, 3, 2, 7, "utilization_ratio", 2,
                     "Share of the CPU in use: task plus irq."},
    [COLUMN_TASK] = {"task", TOTAL_MEAN, 3, 2, 7, "task_ratio", 2,
                     "Share of the CPU in which other tasks ran."},
    [COLUMN_IRQ] = {"irq", TOTAL_MEAN, 3, 2, 6, "irq_ratio", 2,
                    "Share of the CPU spent on interrupts."},
    [COLUMN_STEAL] = {"steal", TOTAL_MEAN, 3, 2, 6, "steal_ratio", 2,
                      "Share of time that the hypervisor or firmware took."},
    [COLUMN_TICK] = {"tick", TOTAL_MEAN, 1, 1, 6, "tick_ratio", 2,
                     "What tick sampling, as in top, makes of the same work."},
    [COLUMN_SCORE] = {"score", TOTAL_SUM, 0, 0, 9, "score", 0,
                      "Prime tests a second that the burner got done."},
    [COLUMN_PERF] = {"perf", TOTAL_MEAN, 3, 2, 7, "performance_ratio", 2,
                     "Score as a share of the calibrated score."},
    [COLUMN_MAX_GAP] = {"max_gap_us", TOTAL_MAX, 1, 0, 11, "max_gap_seconds", 6,
                        "Longest time that the burner was kept off the CPU."},
    [COLUMN_NOISE] = {"noise", TOTAL_MEAN, 3, 2, 0, "noise_ratio", 2,
                      "Standard deviation of a 1 s reading at calibration."},
};
