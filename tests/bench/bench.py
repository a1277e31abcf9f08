"""What the benchmark's parts share: settings, interleaving, and tables."""

import random
import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from rig import CPU, CPUS, HELPERS, Json, Process, Rig, pinned

T = TypeVar("T")
Trials = dict[str, Callable[[], T]]

# Readers stay off the CPU under test, so that no tool is charged for its own work.
ASIDE = pinned(CPUS[0])


def spread(values: Sequence[float], decimals: int = 2) -> str:
    middle, least, most = statistics.median(values), min(values), max(values)
    return f"{middle:.{decimals}f} ({least:.{decimals}f} to {most:.{decimals}f})"


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print()
    for cells in [heading, ["---"] * len(heading), *rows]:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


class Bench:
    def __init__(self, rig: Rig, seed: int, repeats: int, seconds: int, chart: Path | None) -> None:
        self.rig = rig
        self.random = random.Random(seed)
        self.repeats = repeats
        self.seconds = seconds
        self.chart = chart
        self.targets: list[list[str]] = []

    def interleave(
        self, trials: Mapping[str, Callable[[], T]], repeats: int = 0
    ) -> dict[str, list[T]]:
        """Runs every trial once a round, in a new order each round."""
        results: dict[str, list[T]] = {name: [] for name in trials}
        for _ in range(repeats or self.repeats):
            for name in self.random.sample(list(trials), len(trials)):
                results[name].append(trials[name]())
        return results

    def reading(self, seconds: float = 0) -> Json:
        return self.rig.read("-s", "-i", seconds or self.seconds, prefix=ASIDE)[0]

    def naive(self, seconds: float, cpu: int = CPU, prefix: Sequence[str] = ()) -> Process:
        return self.rig.start(*prefix, *pinned(cpu), HELPERS / "naive", seconds)

    def at_most(self, what: str, value: float, limit: float, unit: str = "") -> None:
        self.check(what, f"{value:.3g}{unit}", f"at most {limit:.4g}{unit}", value <= limit)

    def check(self, what: str, measured: str, target: str, met: bool) -> None:
        self.targets.append([what, measured, target, "met" if met else "MISSED"])

    def print_targets(self) -> int:
        """Returns how many were missed."""
        print_table(["what", "measured", "target", ""], self.targets)
        return sum(cells[-1] != "met" for cells in self.targets)
