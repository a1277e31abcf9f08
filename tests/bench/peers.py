"""dtop -- COMMAND beside hyperfine and perf stat: speed, ratios under drift, and the gate."""

import json
import shlex
import statistics
import time
from functools import partial

from bench import Bench, print_table, spread
from commands import drifting
from rig import HELPERS, Rig


def steps(rig: Rig, seconds: float) -> int:
    """How many multiplications take that long."""
    start = time.monotonic()
    rig.out(HELPERS / "crowd", "steps", 0, 10**8)
    return round(10**8 * seconds / (time.monotonic() - start))


def computing(count: float) -> list[str]:
    return [str(HELPERS / "crowd"), "steps", "0", str(round(count))]


def hyperfine(rig: Rig, runs: int, *commands: list[str]) -> list[float]:
    """The CPU time of each, which is nearer the truth than its headline, the wall clock."""
    rig.out("hyperfine", "-N", "-r", runs, "--export-json=h.json", *map(shlex.join, commands))
    results = json.loads((rig.dir / "h.json").read_text())["results"]
    return [float(x["user"] + x["system"]) for x in results]


def perf_stat(rig: Rig, runs: int, *commands: list[str]) -> list[float]:
    texts = [
        rig.run("perf", "stat", "-x,", "-etask-clock", "-r", runs, *x).stderr for x in commands
    ]
    return [float(text.split(",")[0]) / 1000 for text in texts]


def speed(bench: Bench) -> None:
    rig = bench.rig
    widths: dict[str, list[float]] = {"20 ms": [], "1 ms": []}

    def took(tool: str, name: str, command: list[str], runs: int = 100) -> float:
        start = time.monotonic()
        if tool == "dtop":
            result = rig.cost("-r", runs, "--", *command)[0]
            widths.get(name, []).append(100 * result["cpu_s_ci95"] / result["cpu_s"])
        else:
            (hyperfine if tool == "hyperfine" else perf_stat)(rig, runs, command)
        return time.monotonic() - start

    commands = {"20 ms": computing(steps(rig, 0.019)), "1 ms": ["true"]}
    tools = ["dtop", "hyperfine", "perf stat"]
    trials = {f"{x} {y}": partial(took, x, y, commands[y]) for x in tools for y in commands}
    found = bench.interleave(
        trials | {"once": partial(took, "dtop", "", ["true"], 1)}, 2 * bench.repeats
    )
    rows = [
        [name, *(spread(found[f"{x} {name}"]) for x in tools), spread(widths[name], 1)]
        for name in commands
    ]
    print_table(["100 runs, in seconds", *tools, "dtop's interval, %"], rows)
    middle = {name: statistics.median(values) for name, values in (found | widths).items()}
    bench.at_most(
        "20 ms: time over hyperfine's", middle["dtop 20 ms"] / middle["hyperfine 20 ms"], 1.25
    )
    bench.at_most("20 ms: interval", middle["20 ms"], 1, "%")
    bench.at_most("1 ms: time", middle["dtop 1 ms"], 0.6, " s")
    bench.at_most("1 ms: interval", middle["1 ms"], 5, "%")
    bench.at_most("dtop -- true", middle["once"], 0.4, " s")


def ratios(bench: Bench) -> None:
    """B does a tenth more than A. dtop makes fewer runs, so that all take about as long."""
    rig = bench.rig
    count = steps(rig, 0.05)
    (rig.dir / "text").write_text("".join(f"{bench.random.random()}\n" for _ in range(5000)))
    pairs = {
        "multiplying": (computing(count), computing(1.1 * count)),
        "gzip": (["gzip", "-kf", *["text"] * 10], ["gzip", "-kf", *["text"] * 11]),
    }
    rows = []
    for name, (first, second) in pairs.items():

        def error(tool: str) -> float:
            if tool == "dtop":
                ratio = rig.cost("--compare", "-r12", "--", *first, "--", *second)[-1]["ratio"]
            else:
                costs = (hyperfine if tool == "hyperfine" else perf_stat)(rig, 16, first, second)
                ratio = costs[1] / costs[0]
            return float(100 * abs(ratio / 1.1 - 1))

        with drifting(bench):
            tools = {x: partial(error, x) for x in ("dtop", "hyperfine", "perf stat")}
            errors = bench.interleave(tools, min(3 * bench.repeats, 12))
        dtop, *peers = (statistics.mean(values) for values in errors.values())
        rows.append([name, *(f"{x:.2f}" for x in (dtop, *peers))])
        bench.at_most(f"{name}: error of B/A over the better peer's", dtop / min(peers), 0.5)
    print_table(["mean error of B/A under drift, %", "dtop", "hyperfine", "perf stat"], rows)


def gate(bench: Bench) -> None:
    rig = bench.rig
    count = steps(rig, 0.1)
    seconds = 2 * bench.seconds

    def status(factor: float) -> int:
        words = ["--compare", "--", *computing(count), "--", *computing(factor * count)]
        return rig.run("dtop", "--max-increase=3%", "--max-time", seconds, *words).returncode

    trials = {"5% more is caught": partial(status, 1.05), "no more is passed": partial(status, 1)}
    for (name, found), wanted in zip(bench.interleave(trials, 3 * bench.repeats).items(), (3, 0)):
        right = found.count(wanted)
        measured = f"{right} of {len(found)}; {found.count(4)} cannot tell"
        bench.check(
            f"a 3% gate in {seconds} s: {name}", measured, "95%", right >= 0.95 * len(found)
        )


def run(bench: Bench) -> None:
    for part in speed, ratios, gate:
        part(bench)
