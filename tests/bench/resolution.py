"""How small a load, how short an interval and how brief an interruption dtop resolves."""

import json
import statistics
from functools import partial

from bench import ASIDE, Bench, print_table, spread
from rig import CPU, Json, finish, row, window


def util_under(bench: Bench, seconds: float, period_us: float, share: float, kind: str) -> Json:
    load = bench.rig.load(period_us, period_us * share, kind=kind)
    reading = bench.reading(seconds)
    return row(reading) | {"truth": finish(load).cpu(window(reading))}


def smallest_load(bench: Bench) -> None:
    found = bench.interleave(
        {
            "idle": lambda: row(bench.reading(10)),
            "light": lambda: util_under(bench, 10, bench.random.uniform(5e4, 2e5), 0.002, "grid"),
        },
        max(bench.repeats, 5),
    )
    idle, light = ([entry["util"] for entry in entries] for entries in found.values())
    measured = f"{spread(light)} against {spread(idle)}"
    bench.check("a 0.2% load and idle, over 10 s", measured, "no overlap", min(light) > max(idle))


def short_intervals(bench: Bench) -> None:
    errors = []
    for _ in range(bench.repeats):
        period_us = round(4000 * 10 ** bench.random.random())
        load = bench.rig.load(period_us, period_us * bench.random.uniform(0.1, 0.9))
        readings = bench.rig.read("10ms", 100 * bench.seconds, prefix=ASIDE)[:-1]
        record = finish(load)
        for reading in readings:
            util = row(reading)["util"]
            errors.append(100 if util is None else abs(util - record.cpu(window(reading))))
    bench.at_most("median error at 10 ms", statistics.median(errors), 1)

    path = bench.rig.dir / "fast.json"
    bench.rig.out("dtop-report", "-o", "json", "--out", path, "1ms", 10_000)
    spans = [json.loads(line)["elapsed"] for line in path.read_text().splitlines()]
    late = sum(span > 0.0015 for span in spans[:-1]) / 100
    bench.at_most("readings at 1 ms over 0.5 ms late", late, 1, "%")
    bench.at_most("time for 10,000 of them", spans[-1], 10.1, " s")


def storms(bench: Bench) -> None:
    rows = []
    for kind in "timer", "udp":
        rates = [round(base * bench.random.uniform(0.8, 1.2)) for base in (1e3, 3e3, 9e3, 18e3)]
        found = bench.interleave(
            {str(rate): partial(util_under, bench, 2, 1e6 / rate, 0, kind) for rate in rates}
        )
        utils = []
        for rate, entries in found.items():
            figures = {key: [entry[key] for entry in entries] for key in ("util", "truth", "tick")}
            utils.append(statistics.median(figures["util"]))
            rows.append(
                [kind, rate, *map(spread, figures.values()), f"{utils[-1] * 1e4 / int(rate):.1f}"]
            )
        fit = statistics.correlation(rates, utils)
        bench.check(f"util against {kind} rate", f"r = {fit:.4f}", "r over 0.99", fit > 0.99)
    print_table(["storm", "a second", "util", "load's clock", "tick", "us each"], rows)


def oslat_counts(bench: Bench) -> tuple[float, float]:
    """Gaps of 1 us or more a second, and their median."""
    path = bench.rig.dir / "oslat.json"
    words = ["-c", CPU, "-D", bench.seconds, "-b", 1024, "-q", f"--json={path}"]
    bench.rig.out(*ASIDE, "oslat", *words)
    histogram = json.loads(path.read_text())["thread"]["0"]["histogram"]
    # Bucket n holds the gaps from n - 1 to n us.
    gaps = [int(us) - 0.5 for us, count in histogram.items() if int(us) > 1 for _ in range(count)]
    return len(gaps) / bench.seconds, statistics.median(gaps)


def interruptions(bench: Bench) -> None:
    shortest = []

    def dtop_counts() -> tuple[float, float]:
        with bench.rig.burners():
            gaps = row(bench.rig.read("--gaps", "-si", bench.seconds, prefix=ASIDE)[-1])["gaps"]
        shortest.append(gaps["min_us"])
        return gaps["count"] / bench.seconds, gaps["p50_us"]

    found = bench.interleave({"dtop": dtop_counts, "oslat": lambda: oslat_counts(bench)})
    rows = [
        [tool, spread([x[0] for x in runs], 0), spread([x[1] for x in runs], 1)]
        for tool, runs in found.items()
    ]
    print_table(["idle CPU", "gaps a second", "median gap in us"], rows)
    bench.at_most("shortest interruption seen", 1000 * min(shortest), 500, " ns")


def run(bench: Bench) -> None:
    with bench.rig.burners():
        bench.rig.calibrate(bench.seconds, ASIDE)
    for part in smallest_load, short_intervals, storms:
        with bench.rig.burners("-t", 600):
            part(bench)
    interruptions(bench)
