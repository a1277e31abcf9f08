"""How much burners slow the workload."""

import contextlib
import json
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from bench import Bench, print_table, spread
from rig import CPU, CPUS, HELPERS, NOBODY, ROOT, Record, controller_root, finish, in_cgroup
from rig import pinned, set_quota

Company = Callable[[], contextlib.AbstractContextManager[object]]


@contextlib.contextmanager
def naive_burners(bench: Bench) -> Iterator[None]:
    burners = [bench.naive(100, cpu) for cpu in CPUS]
    yield
    for burner in burners:
        burner.terminate()
        burner.wait()


def run_load(bench: Bench, prefix: Sequence[str], *shape: float, kind: str = "grid") -> Record:
    load = bench.rig.load(*shape, kind=kind, prefix=prefix)
    time.sleep(bench.seconds)
    return finish(load)


def bursts_everywhere(bench: Bench, prefix: Sequence[str]) -> float:
    phases = {cpu: bench.random.randrange(4000) for cpu in CPUS}
    loads = [bench.rig.load(4000, 2000, phases[cpu], cpu=cpu, prefix=prefix) for cpu in CPUS]
    time.sleep(bench.seconds)
    return statistics.mean(finish(load).work() for load in loads)


def build_speed(bench: Bench) -> float:
    """Compiles dtop's own sources with make, unpinned."""
    sources = [path for part in ("common", "config") for path in ROOT.glob(f"{part}/**/*.c")]
    recipe = f"\tgcc -O2 -D_GNU_SOURCE -I{ROOT} -c $(basename $@).c -o /dev/null\n"
    rules = (
        f"all: {' '.join(str(path.with_suffix('.none')) for path in sources)}\n%.none:\n{recipe}"
    )
    start = time.monotonic()
    bench.rig.out("make", "-f", "-", f"-j{len(CPUS)}", input=rules)
    return 1 / (time.monotonic() - start)


def team_speed(bench: Bench, prefix: Sequence[str], kind: str, threads: int, steps: int) -> float:
    env = bench.rig.env | {"OMP_WAIT_POLICY": "passive"}
    words = [HELPERS / "team", kind, bench.seconds / 3, threads, steps]
    return float(bench.rig.out(*prefix, *words, env=env))


def fio_speed(bench: Bench, prefix: Sequence[str]) -> float:
    words = "--name=x --size=16m --direct=1 --rw=randread --time_based --output-format=json"
    text = bench.rig.out(*prefix, "fio", *words.split(), f"--runtime={bench.seconds * 333}ms")
    return float(json.loads(text)["jobs"][0]["read"]["iops"])


def beyond_the_scheduler(bench: Bench) -> None:
    """The load has its CPU to itself, and the only burner is on another."""
    rows = []
    speeds: dict[str, Callable[[], float]] = {
        "computing": partial(bench.rig.loop_speed, bench.seconds / 3),
        "pipes": partial(team_speed, bench, pinned(CPU), "pipes", 2, 20_000),
        "fio": partial(fio_speed, bench, pinned(CPU)),
    }
    for name, measure in speeds.items():
        burner = partial(bench.rig.burners, "-P", CPUS[0])
        alone, others = alone_and_beside(bench, burner, measure, 3 * bench.repeats)
        rows.append([name, spread(losses_of(alone, others))])
    print_table(["speed lost to a burner on another CPU, %", ""], rows)


def under_a_quota(bench: Bench, group: Path) -> None:
    """dtop and the workload in one cgroup with a quota of one CPU."""
    set_quota(group, 100)
    inside = in_cgroup(group)
    company = partial(bench.rig.burners, prefix=inside)
    shell = bench.rig.start(*inside, "sleep", 600)  # as a container's first process
    rows = []
    measures: dict[str, Callable[[], float]] = {
        "share of a CPU": lambda: run_load(bench, inside).cpu(),
        "p99 wake-up, us": partial(wake_p99_us, bench, group),
    }
    ratios = []
    for name, measure in measures.items():
        alone, shared = alone_and_beside(bench, company, measure)
        rows.append([name, spread(alone, 1), spread(shared, 1)])
        ratios.append(statistics.median(shared) / statistics.median(alone))
    shell.terminate()
    print_table(["under one quota with dtop", "alone", "beside it"], rows)
    bench.at_most("speed lost under a shared quota", 100 * (1 - ratios[0]), 1, "%")
    bench.at_most("p99 wake-up there over that alone", ratios[1], 1.2)


def beside(company: Company, measure: Callable[[], float]) -> float:
    with company():
        return measure()


def alone_and_beside(
    bench: Bench, company: Company, measure: Callable[[], float], repeats: int = 0
) -> list[list[float]]:
    trials: dict[str, Callable[[], float]] = {"alone": measure}
    trials["beside"] = partial(beside, company, measure)
    return list(bench.interleave(trials, repeats).values())


def losses_of(alone: Sequence[float], runs: Sequence[float]) -> list[float]:
    """Each against the run alone of its own round."""
    return [100 * (1 - speed / full) for full, speed in zip(alone, runs)]


def wake_p99_us(bench: Bench, group: Path | None = None) -> float:
    words = ["--policy=other", "--default-system", f"-a{CPU}", "-i1000", "-h5000", "-q"]
    test = bench.rig.start("cyclictest", *words, f"-D{bench.seconds}")
    if group:  # It first tries a real-time policy, which a new cgroup may forbid.
        time.sleep(0.05)
        (group / "cgroup.procs").write_text(str(test.pid))
    text = test.communicate()[0]
    counts = [int(line.split()[1]) for line in text.splitlines() if line[:1].isdigit()]
    counts.append(int(text.split("Histogram Overflows:")[1].split()[0]))
    latencies = [us for us, count in enumerate(counts) for _ in range(count)]
    return latencies[len(latencies) * 99 // 100]


def run(bench: Bench) -> None:
    rig = bench.rig
    top = controller_root("cpu")
    assert top, "needs a writable cgroup tree with the cpu controller"
    other, plain = in_cgroup(rig.cgroup(top)), in_cgroup(rig.cgroup(top))
    companies: dict[str, Company] = {
        "alone": contextlib.nullcontext,
        "dtop as root": rig.burners,
        "dtop in a plain cgroup, no root": partial(rig.burners, prefix=plain + NOBODY),
        "original": partial(naive_burners, bench),
    }

    def compare(measure: Callable[[], float], repeats: int = 0) -> list[list[float]]:
        trials = {name: partial(beside, company, measure) for name, company in companies.items()}
        return list(bench.interleave(trials, repeats).values())

    # A speed, and the most that root's burners and the others may take of it, in percent.
    speeds: dict[str, tuple[Callable[[], float], float, float]] = {
        "saturating, same terminal": (lambda: run_load(bench, []).cpu(), 0.4, 1),
        "saturating, other terminal": (lambda: run_load(bench, ["setsid"]).cpu(), 0.4, 1),
        "saturating, other cgroup": (lambda: run_load(bench, other).cpu(), 0.4, 1),
        "saturating at nice 19": (lambda: run_load(bench, ["nice", "-n19"]).cpu(), 2, 2),
        "saturating, real-time": (lambda: run_load(bench, ["chrt", "-f", "1"]).cpu(), 0.4, 1),
        "2 ms of every 4 on all CPUs, other cgroup": (
            partial(bursts_everywhere, bench, other),
            5,
            5,
        ),
        "sched_yield every 20 us": (lambda: run_load(bench, [], 20, 20, kind="yield").work(), 2, 5),
        "unpinned parallel build": (partial(build_speed, bench), 2, 5),
        "unpinned barrier, 4 threads": (
            partial(team_speed, bench, other, "barrier", 4, 200_000),
            3,
            3,
        ),
        "unpinned barrier, 2 threads": (
            partial(team_speed, bench, other, "barrier", 2, 50_000),
            3,
            3,
        ),
        "unpinned thread pool": (partial(team_speed, bench, other, "pool", 3, 50_000), 3, 3),
        "unpinned OpenMP": (partial(team_speed, bench, other, "openmp", 2, 100_000), 3, 3),
        "unpinned pipes": (partial(team_speed, bench, other, "pipes", 2, 20_000), 3, 3),
        "unpinned fio": (partial(fio_speed, bench, other), 3, 3),
    }
    rows = []
    for name, (measure, root_limit, plain_limit) in speeds.items():
        alone, *others = compare(measure, bench.repeats * (2 if "unpinned" in name else 1))
        losses = [losses_of(alone, runs) for runs in others]
        rows.append([name, *map(spread, losses)])
        bench.at_most(f"{name}: root", statistics.median(losses[0]), root_limit, "%")
        bench.at_most(f"{name}: no root", statistics.median(losses[1]), plain_limit, "%")
    print_table(["speed lost, %", *list(companies)[1:]], rows)

    latencies = compare(partial(wake_p99_us, bench))
    print_table(["", *companies], [["p99 wake-up, us", *(spread(x, 0) for x in latencies)]])
    ratio = statistics.median(latencies[1]) / statistics.median(latencies[0])
    bench.at_most("p99 wake-up latency over that alone", ratio, 1.2)
    under_a_quota(bench, rig.cgroup(top))
    beyond_the_scheduler(bench)
