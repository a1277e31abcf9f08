"""dtop -- COMMAND against commands of known cost."""

import os
import resource
import statistics

from bench import Bench, spread
from rig import fixed_work


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def with_a_server(bench: Bench) -> None:
    """The server is a shell that does its half in a child; the truth is all their CPU clocks."""
    rig = bench.rig
    for name in "ask", "done":
        os.mkfifo(rig.dir / name)
    half = " ".join(map(str, fixed_work(1)))
    errors, seen, covered = [], [], 0
    for _ in range(20):
        server = rig.start("sh", "-c", f"read -r _ <ask; {half}; echo >done")
        result = rig.cost("--", "sh", "-c", f"{half}; echo >ask; read -r _ <done")[0]
        before = children_seconds()
        server.wait()
        truth = result["rusage_s"] + children_seconds() - before
        errors.append(100 * abs(result["cpu_s"] / truth - 1))
        seen.append(100 * result["rusage_s"] / truth)
        covered += abs(result["cpu_s"] - truth) <= result["cpu_s_ci95"]
    measured = f"{spread(errors)}%; time sees {statistics.median(seen):.0f}%"
    bench.check("error on 2 s of work, half in a server", measured, "at most 3%", max(errors) <= 3)
    bench.check("its interval covers the truth", f"{covered} of 20", "at least 17", covered >= 17)


def sleeping(bench: Bench) -> None:
    results = [bench.rig.cost("--", "sleep", 2)[0] for _ in range(20)]
    covered = sum(abs(x["cpu_s"]) <= x["cpu_s_ci95"] for x in results)
    cost, width = (spread([1000 * x[key] for x in results], 1) for key in ("cpu_s", "cpu_s_ci95"))
    measured = f"{covered} of 20; cost {cost} ms, interval {width} ms"
    bench.check("`sleep 2` costs zero within its interval", measured, "at least 17", covered >= 17)


def comparing(bench: Bench) -> None:
    for ratio, target in (1.05, "told apart"), (1, "not told apart"):
        found = bench.rig.cost("--compare", "--", *fixed_work(1), "--", *fixed_work(ratio))[-1]
        measured = f"ratio {found['ratio']:.4f} +/- {found['ratio_ci95']:.4f}"
        met = found["distinguishable"] == (ratio != 1)
        bench.check(f"1 s against {ratio} s, 10 runs each", measured, target, met)


def run(bench: Bench) -> None:
    for part in with_a_server, sleeping, comparing:
        part(bench)
