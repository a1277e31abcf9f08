"""Every tool's error on every load."""

import statistics
from collections import defaultdict
from collections.abc import Iterable

import kernel_loads
import task_loads
import tools
from bench import ASIDE, Bench, print_table
from chart import draw_chart
from rig import CPU

TOOLS = ["dtop", *tools.PASSIVE, "original"]

# Signed errors, by load and tool.
Errors = dict[str, dict[str, list[float]]]


def sizes(errors: Errors, loads: Iterable[str], tool: str) -> list[float]:
    return [abs(error) for load in loads for error in errors[load].get(tool, [])]


def tabulate(title: str, errors: Errors, loads: list[str]) -> dict[str, tuple[float, float]]:
    """Prints each load's mean signed error. Returns each tool's mean and worst size of error."""
    names = [tool for tool in [*TOOLS, "dtop task", "--no-burn"] if sizes(errors, loads, tool)]
    rows = [[x, *(f"{statistics.mean(errors[x][tool]):+.2f}" for tool in names)] for x in loads]
    every = {tool: sizes(errors, loads, tool) for tool in names}
    found = {tool: (statistics.mean(values), max(values)) for tool, values in every.items()}
    for index, label in enumerate(["mean", "worst"]):
        rows.append([f"**{label}**", *(f"**{found[tool][index]:.2f}**" for tool in names)])
    print_table([title, *names], rows)
    return found


def against_best(bench: Bench, what: str, found: dict[str, tuple[float, float]]) -> None:
    best = min((tool for tool in tools.PASSIVE if tool in found), key=lambda tool: found[tool][0])
    ratio = found["dtop"][0] / found[best][0]
    bench.at_most(f"{what}: mean error over the best passive peer's ({best})", ratio, 0.5)


def calibrate(bench: Bench) -> None:
    with bench.rig.burners():
        bench.rig.calibrate(bench.seconds, ASIDE)


def measure_tasks(bench: Bench) -> Errors:
    errors: Errors = defaultdict(lambda: defaultdict(list))
    for _ in range(bench.repeats):
        calibrate(bench)
        at_rest = tools.naive_turn(bench, bench.seconds).percent
        for load, start in task_loads.draw_loads(bench.random).items():
            for tool, error in task_loads.errors_of(bench, start, at_rest).items():
                errors[load][tool].append(error)
    plain = [load for load in errors if load not in task_loads.TICK_LOCKED]
    tabulate("task loads", errors, plain)
    tabulate("tick-locked loads", errors, task_loads.TICK_LOCKED)
    every = sizes(errors, errors, "dtop")
    bench.at_most("task and tick-locked loads: mean error", statistics.mean(every), 0.15)
    bench.at_most("task and tick-locked loads: worst error", max(every), 0.6)
    bench.at_most("--no-burn at 1 s: worst error", max(sizes(errors, errors, "--no-burn")), 1)
    return errors


def measure_kernel(bench: Bench) -> Errors:
    results: dict[str, list[kernel_loads.Result]] = defaultdict(list)
    for _ in range(bench.repeats):
        calibrate(bench)
        with bench.rig.burners("--on-demand", "-t", 3600, "-P", CPU):
            for load, shape in kernel_loads.draw_loads(bench.random).items():
                results[load].append(kernel_loads.measure(bench, shape))
    errors: Errors = {}
    for load, runs in results.items():
        name = f"{load} ({statistics.mean(run.truth for run in runs):.0f}%)"
        errors[name] = {tool: [run.errors[tool] for run in runs] for tool in runs[0].errors}
    found = tabulate("kernel work (truth)", errors, list(errors))
    bench.at_most("kernel work: mean error", found["dtop"][0], 1)
    bench.at_most("kernel work: worst error", found["dtop"][1], 3)
    against_best(bench, "kernel work", found)
    added = max(statistics.mean(run.added_steal for run in runs) for runs in results.values())
    bench.at_most("steal that a load adds beyond the steal clock, at worst", added, 1)
    states = [state for runs in results.values() for run in runs for state in run.states]
    share = 100 * states.count("ok") / len(states)
    bench.check("readings that are ok", f"{share:.1f}% of {len(states)}", "99%", share >= 99)
    return errors


def run(bench: Bench) -> None:
    errors = measure_tasks(bench) | measure_kernel(bench)
    if bench.chart:
        by_tool = {tool: {load: sizes(errors, [load], tool) for load in errors} for tool in TOOLS}
        bench.chart.write_text(draw_chart({k: v for k, v in by_tool.items() if all(v.values())}))
