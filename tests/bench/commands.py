"""dtop -- COMMAND against commands of known cost, on a quiet machine and on a drifting one."""

import contextlib
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench import Bench, Trials, print_table, spread
from rig import CPU, CPUS, Json, Process, cpu_seconds, finish, wait_for, work_line

ASK = "echo >ask"
ASK_AND_WAIT = "echo >ask; read -r _ <done"


def server_seconds(server: Process) -> float:
    """The clock of the server's shell, and what its children had when it waited for them."""
    (shell,) = map(int, Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split())
    children = Path(f"/proc/{shell}/task/{shell}/children")
    assert wait_for(lambda: not children.read_text())
    log = Path(f"/proc/{shell}/cwd/served")
    used = (
        sum(int(line) for line in log.read_text().split() if line.isdigit()) / 1e9
        if log.exists()
        else 0
    )
    return cpu_seconds(shell) + used


def cost_and_truth(bench: Bench, runs: int, line: str, server_s: float = 0) -> tuple[Json, float]:
    """The truth is the CPU clocks of all that the command started, and of the server."""
    server = bench.rig.server(server_s, ASK_AND_WAIT in line) if server_s else None
    before = server_seconds(server) if server else 0
    starts = bench.rig.dir / "starts"
    starts.unlink(missing_ok=True)
    result = bench.rig.cost("-r", runs, "--", "sh", "-c", f"echo >>starts; {line}")[0]
    truth = statistics.mean(result["run_own_s"])
    if server:
        truth += (server_seconds(server) - before) / len(starts.read_text())
        server.terminate()
        server.wait()
    return result, truth


@contextlib.contextmanager
def drifting(bench: Bench) -> Iterator[None]:
    """On every CPU, a load that swings between 6% and 54% within seconds."""
    draw = bench.random.uniform
    loads = []
    for cpu in CPUS:
        period = draw(3000, 9000)
        loads.append(bench.rig.load(period, 0.3 * period, draw(2e6, 8e6), kind="drift", cpu=cpu))
    yield
    for load in loads:
        finish(load)


def hard_cases(bench: Bench) -> None:
    def work(seconds: float) -> str:
        return work_line(seconds * bench.random.uniform(0.7, 1.3))

    def error(
        line: str, server_s: float = 0, background: tuple[float, float] | None = None
    ) -> float:
        load = bench.rig.load(*background) if background else None
        result, truth = cost_and_truth(bench, 1, line, server_s * bench.random.uniform(0.7, 1.3))
        if load:
            finish(load)
        return float(100 * (result["cpu_s"] / truth - 1))

    trials = {
        "an orphan works later": lambda: error(f"(sleep 0.25; {work(0.3)}) & {work(0.2)}"),
        "a server works afterwards": lambda: error(f"{ASK}; {work(0.01)}", 1),
        "a full CPU gives way": lambda: error(f"{work(0.7)} & {work(0.7)}; wait", 0, (1e6, 1e6)),
        "a half-full CPU gives way": lambda: error(f"taskset -c {CPU} {work(0.7)}", 0, (2e4, 1e4)),
        "that, and a server": lambda: error(
            f"taskset -c {CPU} {work(0.5)}; {ASK_AND_WAIT}", 0.5, (2e4, 1e4)
        ),
    }
    errors = bench.interleave(trials, 2 * bench.repeats)
    print_table(["one run", "error, %"], [[name, spread(errors[name])] for name in errors])
    bench.at_most("worst error", max(abs(x) for values in errors.values() for x in values), 3, "%")


def coverage(bench: Bench) -> None:
    def covers(runs: int, line: str, server_s: float = 0) -> bool:
        result, truth = cost_and_truth(bench, runs, line, server_s)
        return bool(abs(result["cpu_s"] - truth) <= (result["cpu_s_ci95"] or -1))

    def tells_apart() -> bool:
        line = work_line(0.01)
        return bool(bench.rig.cost("--sh", line, "--sh", line)[-1]["distinguishable"])

    trials: Trials[bool] = {
        "computing, 5 runs": partial(covers, 5, work_line(0.03)),
        "computing, 1 run": partial(covers, 1, work_line(0.15)),
        "sleeping, 1 run": partial(covers, 1, "sleep 0.2"),
        "with a server, 5 runs": partial(covers, 5, f"{work_line(0.02)}; {ASK_AND_WAIT}", 0.02),
        "with an orphan, 5 runs": partial(covers, 5, f"{work_line(0.03)} &"),
        "like commands told apart": tells_apart,
    }
    counts: dict[str, list[int]] = {name: [] for name in trials}
    for quiet in True, False:
        found = dict.fromkeys(trials, 0)
        for _ in range(bench.repeats):
            with contextlib.nullcontext() if quiet else drifting(bench):
                for name, hits in bench.interleave(trials, 10).items():
                    found[name] += sum(hits)
        for name in trials:
            counts[name].append(found[name])
    total = 10 * bench.repeats
    print_table(
        [f"intervals that cover the truth, of {total}", "quiet", "drifting"],
        [[x, *counts[x]] for x in counts],
    )
    false = sum(counts.pop("like commands told apart"))
    least = min(count for pair in counts.values() for count in pair)
    bench.check("coverage, at worst", f"{least} of {total}", "90%", least >= 0.9 * total)
    bench.check("false verdicts", f"{false} of {2 * total}", "5%", false <= 0.1 * total)


def run(bench: Bench) -> None:
    hard_cases(bench)
    coverage(bench)
