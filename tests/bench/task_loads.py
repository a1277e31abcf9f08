"""Loads that are one task's work, so that the task's own CPU clock is the truth."""

import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tools
from bench import ASIDE, Bench
from rig import CPU, TICK_US, Record, Rig, finish, pinned

Stop = Callable[[], Record]
Start = Callable[[Rig], Stop]

TICK_LOCKED = ["dodging the tick", "across the tick", "drifting against it"]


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


def errors_of(bench: Bench, start: Start, at_rest: float) -> dict[str, float]:
    def dtop() -> tools.Figures:
        with bench.rig.burners():
            return tools.dtop(bench, bench.seconds)

    stop = start(bench.rig)
    turns: dict[str, Callable[[], tools.Figures]] = {
        "dtop": dtop,
        "no-burn": partial(tools.no_burn, bench),
        "passive": partial(tools.passive, bench),
        "original": partial(tools.original, bench, bench.seconds, at_rest),
    }
    found = bench.interleave(turns, 1)
    record = stop()
    return {
        tool: figure.of_wall_clock() - record.cpu(figure.span)
        for (figures,) in found.values()
        for tool, figure in figures.items()
    }
