"""Each tool's error against the load's own CPU clock."""

import json
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from bench import ASIDE, Bench, print_table, spread
from chart import draw_chart
from rig import CPU, TICK_US, Record, Rig, controller_root, finish, pinned, row, window

Span = tuple[float, float]
Figures = dict[str, tuple[float, Span]]
Stop = Callable[[], Record]
Start = Callable[[Rig], Stop]

PEERS = ["mpstat", "kernel idle", "original", "original, other terminal"]


def own_load(period_us: float, share: float, phase_us: float, kind: str = "grid") -> Start:
    def start(rig: Rig) -> Stop:
        words = (round(period_us), round(period_us) * share, round(phase_us))
        return partial(finish, rig.load(*words, kind=kind))

    return start


def no_load(_rig: Rig) -> Stop:
    return lambda: Record([[0, 0], [1, 0]])


def stress_ng(percent: int) -> Start:
    """Its worker keeps no record, so a watcher on another CPU reads the worker's clock."""

    def start(rig: Rig) -> Stop:
        words = ["--cpu=1", "--cpu-method=int64", f"--cpu-load={percent}", "--cpu-load-slice=10"]
        parent = rig.start(*pinned(CPU), "stress-ng", "-q", "-t100", *words)
        time.sleep(0.5)
        worker = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()[0]
        watch = f'while read -r ns _ </proc/{worker}/schedstat; do echo "${{EPOCHREALTIME/./}}000 $ns"; read -rt 0.02 <>idle; done'
        rig.run("mkfifo", "idle")
        watcher = rig.start(*ASIDE, "bash", "-c", watch)

        def stop() -> Record:
            time.sleep(0.05)
            parent.terminate()
            parent.wait()
            return Record.parse(watcher.communicate()[0])

        return stop

    return start


def draw_loads(draw: random.Random) -> dict[str, Start]:
    """Up to 250 wake-ups a second."""
    least_us = max(TICK_US, 4000)

    def period() -> float:
        return float(least_us * 25 ** draw.random())

    loads: dict[str, Start] = {"idle": no_load}
    for percent in 1, 5, 25, 50, 75, 100:
        loads[f"{percent}%"] = own_load(period(), percent / 100, draw.uniform(0, least_us))
    share = draw.uniform(0.3, 0.7) * TICK_US / least_us
    return loads | {
        "dodging the tick": own_load(least_us, share, draw.uniform(0.05, 0.2) * TICK_US),
        "across the tick": own_load(least_us, share, draw.uniform(0.75, 0.95) * TICK_US),
        "drifting against it": own_load(least_us + draw.uniform(1, 8), share, 0),
        "random bursts": own_load(
            2 * period(), draw.uniform(0.1, 0.6), draw.random() * 1e6, "random"
        ),
        "short-lived processes": own_load(
            draw.uniform(12e3, 30e3), draw.uniform(0.05, 0.3), 0, "fork"
        ),
        "stress-ng": stress_ng(draw.randint(20, 70)),
    }


def kernel_seconds() -> tuple[float, float, float | None]:
    """Idle, steal, and where cgroup v1 has it, run time."""
    lines = Path("/proc/stat").read_text().splitlines()
    fields = next(line.split() for line in lines if line.startswith(f"cpu{CPU} "))
    root = controller_root("cpuacct")
    ran = int((root / "cpuacct.usage_percpu").read_text().split()[CPU]) / 1e9 if root else None
    return (int(fields[4]) + int(fields[5])) / 100, int(fields[8]) / 100, ran


def passive(bench: Bench) -> Figures:
    start, before = time.time(), kernel_seconds()
    text = bench.rig.out(*ASIDE, "mpstat", "-P", CPU, "-o", "JSON", bench.seconds, 1)
    end, after = time.time(), kernel_seconds()
    shares = json.loads(text)["sysstat"]["hosts"][0]["statistics"][0]["cpu-load"][0]
    busy = 100 - shares["idle"] - shares["iowait"] - shares["steal"]
    idle = after[0] - before[0] + after[1] - before[1]
    figures = {
        "mpstat": (busy, (end - bench.seconds, end)),
        "kernel idle": (100 * (1 - idle / (end - start)), (start, end)),
    }
    if after[2] and before[2]:
        figures["cpuacct"] = (100 * (after[2] - before[2]) / (end - start), (start, end))
    return figures


def dtop(bench: Bench) -> Figures:
    with bench.rig.burners():
        before = kernel_seconds()[1]
        reading = bench.reading()
        stolen = kernel_seconds()[1] - before
    # The peers and the truth are shares of the wall clock; dtop's are of the time not stolen.
    kept = 1 - stolen / reading["elapsed"]
    figures = {"dtop": row(reading)["util"], "dtop task": row(reading)["task"]}
    return {name: (value * kept, window(reading)) for name, value in figures.items()}


def naive_score(bench: Bench, prefix: Sequence[str] = ()) -> tuple[float, Span]:
    start, end, score = map(
        float, bench.naive(bench.seconds, prefix=prefix).communicate()[0].split()
    )
    return score, (start, end)


def original(bench: Bench, at_rest: float, name: str, prefix: Sequence[str]) -> Figures:
    score, span = naive_score(bench, prefix)
    return {name: (100 * (1 - score / at_rest), span)}


def errors_of(bench: Bench, start: Start, tool: Callable[[], Figures]) -> dict[str, float]:
    stop = start(bench.rig)
    figures = tool()
    record = stop()
    return {name: abs(value - record.cpu(span)) for name, (value, span) in figures.items()}


def run(bench: Bench) -> None:
    errors: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(bench.repeats):
        with bench.rig.burners():
            bench.rig.calibrate(bench.seconds, ASIDE)
        at_rest = naive_score(bench)[0]
        tools = {
            "dtop": partial(dtop, bench),
            "passive": partial(passive, bench),
            "same": partial(original, bench, at_rest, PEERS[2], []),
            "other": partial(original, bench, at_rest, PEERS[3], ["setsid"]),
        }
        for load, start in draw_loads(bench.random).items():
            trials = {name: partial(errors_of, bench, start, tool) for name, tool in tools.items()}
            for (found,) in bench.interleave(trials, 1).values():
                for tool, error in found.items():
                    errors[tool][load].append(error)

    every = {
        tool: [x for runs in by_load.values() for x in runs] for tool, by_load in errors.items()
    }
    mean = {tool: statistics.mean(values) for tool, values in every.items()}
    rows = [[load, *(spread(errors[tool][load]) for tool in errors)] for load in errors["dtop"]]
    rows.append(["**mean**", *(f"**{mean[tool]:.2f}**" for tool in errors)])
    rows.append(["**worst**", *(f"**{max(every[tool]):.2f}**" for tool in errors)])
    print_table(["error in points", *errors], rows)
    best = min(PEERS, key=mean.__getitem__)
    bench.at_most("mean error of util", mean["dtop"], 0.25)
    bench.at_most(f"that over the best peer's ({best})", mean["dtop"] / mean[best], 0.5)
    bench.at_most("worst error of util", max(every["dtop"]), 1)
    bench.at_most("mean error of task", mean["dtop task"], 0.15)
    if bench.chart:
        bench.chart.write_text(draw_chart({tool: errors[tool] for tool in ["dtop", *PEERS]}))
