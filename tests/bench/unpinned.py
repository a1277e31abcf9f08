"""How much burners slow threads that wake one another, and I/O.

Such work changes its speed by a quarter from one second to the next, with no burners too. So the
turns are short and many, and each figure is a median with its 95% interval.
"""

import json
import math
import statistics
from collections.abc import Callable, Sequence
from functools import partial

from bench import Bench, print_table
from company import alone_and_beside, companies_of, compare, losses_of, new_cgroup
from rig import CPU, CPUS, HELPERS, in_cgroup, pinned

TURN_S = 0.3


def rounds_of(bench: Bench) -> int:
    return max(5 * bench.repeats * bench.seconds, 6)


def median_interval(values: Sequence[float]) -> str:
    """By ranks, which assumes nothing of the values' distribution."""
    ranked = sorted(values)
    outside = max(round(len(ranked) / 2 - 0.98 * math.sqrt(len(ranked))) - 1, 0)
    return f"{statistics.median(ranked):.1f} ({ranked[outside]:.1f} to {ranked[-1 - outside]:.1f})"


def team_speed(bench: Bench, prefix: Sequence[str], kind: str, threads: int, steps: int) -> float:
    env = bench.rig.env | {"OMP_WAIT_POLICY": "passive"}
    return float(bench.rig.out(*prefix, HELPERS / "team", kind, TURN_S, threads, steps, env=env))


def fio_speed(bench: Bench, prefix: Sequence[str]) -> float:
    words = "--name=x --size=16m --direct=1 --rw=randread --time_based --output-format=json"
    text = bench.rig.out(*prefix, "fio", *words.split(), f"--runtime={TURN_S * 1000:.0f}ms")
    return float(json.loads(text)["jobs"][0]["read"]["iops"])


def in_a_sibling_cgroup(bench: Bench) -> None:
    other = in_cgroup(new_cgroup(bench))
    companies = companies_of(bench)
    team = partial(team_speed, bench, other)
    speeds: dict[str, Callable[[], float]] = {
        "barrier, 4 threads": partial(team, "barrier", 4, 200_000),
        "barrier, 2 threads": partial(team, "barrier", 2, 50_000),
        "thread pool": partial(team, "pool", 3, 50_000),
        "OpenMP": partial(team, "openmp", 2, 100_000),
        "pipes": partial(team, "pipes", 2, 20_000),
        "fio": partial(fio_speed, bench, other),
    }
    rows = []
    for name, measure in speeds.items():
        alone, *others = compare(bench, companies, measure, rounds_of(bench))
        losses = [losses_of(alone, runs) for runs in others]
        rows.append([name, *map(median_interval, losses)])
        bench.at_most(f"{name}: root", statistics.median(losses[0]), 3, "%")
        bench.at_most(f"{name}: no root", statistics.median(losses[1]), 3, "%")
    print_table(["speed lost, % (95% interval)", *list(companies)[1:]], rows)


def beyond_the_scheduler(bench: Bench) -> None:
    """The load has its CPU to itself, and the only burner is on another."""
    speeds: dict[str, Callable[[], float]] = {
        "computing": partial(bench.rig.loop_speed, TURN_S),
        "pipes": partial(team_speed, bench, pinned(CPU), "pipes", 2, 20_000),
        "fio": partial(fio_speed, bench, pinned(CPU)),
    }
    burner = partial(bench.rig.burners, "-P", CPUS[0])
    rows = []
    for name, measure in speeds.items():
        alone, others = alone_and_beside(bench, burner, measure, rounds_of(bench))
        rows.append([name, median_interval(losses_of(alone, others))])
    print_table(["beside a burner on another CPU", "speed lost, % (95% interval)"], rows)


def run(bench: Bench) -> None:
    in_a_sibling_cgroup(bench)
    beyond_the_scheduler(bench)
