"""One turn of dtop, or of its peers, at the CPU under test."""

import json
import time
from dataclasses import dataclass

from bench import ASIDE, Bench
from rig import CPU, Json, controller_root, kernel_seconds, row, stolen_seconds, window

PASSIVE = ["mpstat", "kernel idle", "cpuacct"]


@dataclass
class Figure:
    """Percent of the time that the steal clock leaves. Turns with a host stall are kept."""

    percent: float
    span: tuple[float, float]
    stolen_s: float
    row: Json | None = None

    def seconds(self) -> float:
        return self.span[1] - self.span[0]

    def of_wall_clock(self) -> float:
        return self.percent * (1 - self.stolen_s / self.seconds())


Figures = dict[str, Figure]


def run_seconds() -> float | None:
    """All tasks' run time, where cgroup v1 has it."""
    root = controller_root("cpuacct")
    return int((root / "cpuacct.usage_percpu").read_text().split()[CPU]) / 1e9 if root else None


def passive(bench: Bench) -> Figures:
    start, before, ran_before = time.time(), kernel_seconds(), run_seconds()
    text = bench.rig.out(*ASIDE, "mpstat", "-P", CPU, "-o", "JSON", bench.seconds, 1)
    end, after, ran_after = time.time(), kernel_seconds(), run_seconds()
    gain = [b - a for a, b in zip(before, after)]
    idle, stolen = gain[3] + gain[4], gain[7]
    left = end - start - stolen
    shares = json.loads(text)["sysstat"]["hosts"][0]["statistics"][0]["cpu-load"][0]
    busy = 100 * (1 - (shares["idle"] + shares["iowait"]) / (100 - shares["steal"]))
    figures = {
        "mpstat": Figure(busy, (end - bench.seconds, end), stolen),
        "kernel idle": Figure(100 * (1 - idle / left), (start, end), stolen),
    }
    if ran_before and ran_after:
        figures["cpuacct"] = Figure(100 * (ran_after - ran_before) / left, (start, end), stolen)
    return figures


def dtop(bench: Bench, seconds: float) -> Figures:
    """Needs burners. A missing reading counts as 0."""
    before = stolen_seconds()
    reading = bench.reading(seconds)
    stolen, entry = stolen_seconds() - before, row(reading)
    return {
        name: Figure(entry[column] or 0, window(reading), stolen, entry)
        for name, column in (("dtop", "util"), ("dtop task", "task"))
    }


def no_burn(bench: Bench) -> Figures:
    before = stolen_seconds()
    reading = bench.rig.read("--no-burn", "-si", 1, prefix=ASIDE)[0]
    return {"--no-burn": Figure(row(reading)["util"], window(reading), stolen_seconds() - before)}


def naive_turn(bench: Bench, seconds: float) -> Figure:
    """Its `percent` is the score."""
    before = stolen_seconds()
    start, end, score = map(float, bench.naive(seconds).communicate()[0].split())
    return Figure(score, (start, end), stolen_seconds() - before)


def original(bench: Bench, seconds: float, at_rest: float) -> Figures:
    turn = naive_turn(bench, seconds)
    return {"original": Figure(100 * (1 - turn.percent / at_rest), turn.span, 0)}
