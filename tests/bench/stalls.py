"""Readings that hold a stall by the host, against those that do not. Stalls come when they will."""

import statistics

from bench import ASIDE, Bench, print_table, spread
from rig import finish, row, window

STALL_S = 0.05


def run(bench: Bench) -> None:
    rig, rows = bench.rig, []
    for name, share in ("idle", 0), ("30% load", 0.3):
        with rig.burners("-t", 3600):
            rig.calibrate(bench.seconds, ASIDE)
            load = rig.load(100_000, 100_000 * share)
            readings = rig.read(1, min(4 * bench.repeats * bench.seconds, 100), prefix=ASIDE)[:-1]
            record = finish(load)
        errors: dict[bool, list[float]] = {False: [], True: []}
        for reading in readings:
            entry = row(reading)
            used = entry["util"] * (1 - entry["steal"] / 100)
            stalled = entry["steal"] / 100 * reading["elapsed"] > STALL_S
            errors[stalled].append(used - record.cpu(window(reading)))
        rows.append(
            [name, *(f"{spread(x)}, {len(x)} readings" if x else "none" for x in errors.values())]
        )
        if all(errors.values()):
            shift = statistics.mean(errors[True]) - statistics.mean(errors[False])
            bench.at_most(f"{name}: a reading with a stall against one without", abs(shift), 0.3)
        else:
            print(f"Not measured, {name}: that takes readings both with and without a stall.")
    print_table(["error", "without a stall", "with one"], rows)
