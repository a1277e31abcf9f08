"""Measures a workload alone and beside each kind of burner, in turns."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from bench import Bench
from rig import CPUS, NOBODY, controller_root, in_cgroup

Company = Callable[[], contextlib.AbstractContextManager[object]]


def new_cgroup(bench: Bench) -> Path:
    top = controller_root("cpu")
    assert top, "needs a writable cgroup tree with the cpu controller"
    return bench.rig.cgroup(top)


@contextlib.contextmanager
def naive_burners(bench: Bench) -> Iterator[None]:
    burners = [bench.naive(100, cpu) for cpu in CPUS]
    yield
    for burner in burners:
        burner.terminate()
        burner.wait()


def companies_of(bench: Bench) -> dict[str, Company]:
    plain = in_cgroup(new_cgroup(bench))
    return {
        "alone": contextlib.nullcontext,
        "dtop as root": bench.rig.burners,
        "dtop in a plain cgroup, no root": partial(bench.rig.burners, prefix=plain + NOBODY),
        "original": partial(naive_burners, bench),
    }


def compare(
    bench: Bench, companies: Mapping[str, Company], measure: Callable[[], float], repeats: int = 0
) -> list[list[float]]:
    def beside(company: Company) -> float:
        with company():
            return measure()

    trials = {name: partial(beside, company) for name, company in companies.items()}
    return list(bench.interleave(trials, repeats).values())


def alone_and_beside(
    bench: Bench, company: Company, measure: Callable[[], float], repeats: int = 0
) -> list[list[float]]:
    return compare(bench, {"alone": contextlib.nullcontext, "beside": company}, measure, repeats)


def losses_of(alone: Sequence[float], runs: Sequence[float]) -> list[float]:
    """Each against the run alone of its own round."""
    return [100 * (1 - speed / full) for full, speed in zip(alone, runs)]
