"""How much burners slow the workload."""

import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from bench import Bench, print_table, spread
from company import alone_and_beside, companies_of, compare, losses_of, new_cgroup
from rig import CPU, CPUS, ROOT, Record, finish, in_cgroup, set_quota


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
    other = in_cgroup(new_cgroup(bench))
    companies = companies_of(bench)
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
    }
    rows = []
    for name, (measure, root_limit, plain_limit) in speeds.items():
        alone, *others = compare(
            bench, companies, measure, bench.repeats * (2 if "unpinned" in name else 1)
        )
        losses = [losses_of(alone, runs) for runs in others]
        rows.append([name, *map(spread, losses)])
        bench.at_most(f"{name}: root", statistics.median(losses[0]), root_limit, "%")
        bench.at_most(f"{name}: no root", statistics.median(losses[1]), plain_limit, "%")
    print_table(["speed lost, %", *list(companies)[1:]], rows)

    latencies = compare(bench, companies, partial(wake_p99_us, bench))
    print_table(["", *companies], [["p99 wake-up, us", *(spread(x, 0) for x in latencies)]])
    ratio = statistics.median(latencies[1]) / statistics.median(latencies[0])
    bench.at_most("p99 wake-up latency over that alone", ratio, 1.2)
    under_a_quota(bench, new_cgroup(bench))
