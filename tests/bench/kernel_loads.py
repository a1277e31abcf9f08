"""Loads that are mostly the kernel's work. The truth is what a plain lowest-priority loop loses."""

import random
import signal
import statistics
import time
from collections import defaultdict
from dataclasses import dataclass

import tools
from bench import Bench

TURN_S = 0.1

Shape = tuple[str, int, float]


def draw_loads(draw: random.Random) -> dict[str, Shape]:
    def about(value: float) -> int:
        return round(value * draw.uniform(0.8, 1.2))

    return {
        "UDP flood": ("udp", 1000, 0),
        "UDP, long bursts": ("udp", about(500), about(7000)),
        "UDP, short bursts": ("udp", about(20), about(600)),
        "TCP": ("tcp", about(10), about(500)),
        "timer storm": ("timers", about(400), about(20_000)),
        "long hard interrupts": ("long-irq", about(5000), about(20_000)),
        "1,000 wake-ups a second": ("wake", 1, about(1000)),
        "10,000 wake-ups a second": ("wake", 1, about(100)),
        "50,000 wake-ups a second": ("wake", 1, about(200) / 10),
        "direct disk reads": ("disk", about(20), about(4000)),
        "page faults": ("faults", about(500), about(5000)),
        "TLB shootdowns": ("shootdowns", about(200), about(5000)),
    }


@dataclass
class Result:
    truth: float
    errors: dict[str, float]
    added_steal: float  # by dtop, beyond the steal clock's rise
    states: list[str]


def measure(bench: Bench, shape: Shape) -> Result:
    """Short turns, with and without the load, so that a drift in speed or rate hits all alike.

    Needs on-demand burners, which sleep during the others' turns.
    """
    rig = bench.rig
    load = rig.kernel_load(*shape)
    seen: dict[str, list[float]] = defaultdict(list)
    states = []

    def extra_steal(figure: tools.Figure) -> float:
        assert figure.row
        return float(figure.row["steal"] or 0) - 100 * figure.stolen_s / figure.seconds()

    for turn in range(round(bench.seconds / TURN_S)):
        if turn % 3 == 0:
            load.send_signal(signal.SIGSTOP)
            seen["plain at rest"].append(rig.loop_speed(TURN_S))
            seen["naive at rest"].append(tools.naive_turn(bench, TURN_S).percent)
            seen["steal at rest"].append(extra_steal(tools.dtop(bench, TURN_S)["dtop"]))
            load.send_signal(signal.SIGCONT)
            time.sleep(2 * shape[2] / 1e6)  # until its next whole period
        for name in bench.random.sample(["plain", "naive", "dtop"], 3):
            if name == "plain":
                seen[name].append(rig.loop_speed(TURN_S))
            elif name == "naive":
                seen[name].append(tools.naive_turn(bench, TURN_S).percent)
            else:
                figure = tools.dtop(bench, TURN_S)["dtop"]
                assert figure.row
                seen[name].append(figure.percent)
                seen["steal"].append(extra_steal(figure))
                states.append(figure.row["state"])
    mean = {name: statistics.mean(values) for name, values in seen.items()}
    figures = {name: figure.percent for name, figure in tools.passive(bench).items()}
    figures |= {"dtop": mean["dtop"], "original": 100 * (1 - mean["naive"] / mean["naive at rest"])}
    load.terminate()
    load.wait()
    truth = 100 * (1 - mean["plain"] / mean["plain at rest"])
    errors = {tool: figure - truth for tool, figure in figures.items()}
    return Result(truth, errors, mean["steal"] - mean["steal at rest"], states)
