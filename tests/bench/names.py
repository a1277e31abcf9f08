"""--who and --spikes: how right the names are, beside pidstat and perf, and what they cost."""

import re
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import kernel_loads
import task_loads
from bench import ASIDE, Bench, Trials, print_table, spread
from overhead import cpu_us_each, quietly
from rig import CPU, HELPERS, LIFE_S, TICK_US, Json, Process, Rig, finish, match_pulses, next_line
from rig import of_type, parse_lines, pinned, row, share, window

SCRATCH = Path("/var/tmp")


def reading(bench: Bench, *options: object) -> Json:
    return bench.rig.read("--who", "-P", CPU, "-si", bench.seconds, *options, prefix=ASIDE)[0]


def against_own_clock(bench: Bench) -> None:
    def error(kind: str, *shape: float) -> float:
        load = bench.rig.load(*shape, kind=kind)
        time.sleep(0.1)
        taken = reading(bench)
        return share(taken, name="load") - finish(load).cpu(window(taken))

    trials = {
        "dodging the tick": partial(error, "grid", TICK_US, TICK_US / 2, TICK_US / 8),
        "10%, 20 bursts a second": partial(error, "grid", 50_300, 5000),
        "saturating": partial(error, "grid"),
        "1 ms processes, 200 a second": partial(error, "fork", 5000, 1000),
    }
    errors = bench.interleave(trials)
    print_table(
        ["a task against its own clock", "points"], [[x, spread(errors[x])] for x in errors]
    )
    worst = max(abs(statistics.median(values)) for values in errors.values())
    bench.at_most("a named task against its own clock, at worst", worst, 0.2)


def unexplained(bench: Bench) -> None:
    found = {}
    for name, start in task_loads.draw_loads(bench.random).items():
        stop = start(bench.rig)
        found[name] = share(reading(bench), name="unexplained")
        stop()
    for name, shape in kernel_loads.draw_loads(bench.random).items():
        load = bench.rig.kernel_load(*shape)
        found[name] = share(reading(bench), name="unexplained")
        load.terminate()
        load.wait()
    print_table(["load", "unexplained, points"], [[name, f"{found[name]:+.2f}"] for name in found])
    within = sum(abs(value) < 0.3 for value in found.values())
    measured = f"{within} of {len(found)} loads; at worst {max(abs(x) for x in found.values()):.2f}"
    bench.check("unexplained under 0.3 points", measured, "all", within == len(found))


def writeback(rig: Rig) -> Process:
    """The writer is aside; the kernel's threads that write its pages out run where they like."""
    path = SCRATCH / rig.name
    rig.undo.callback(path.unlink, missing_ok=True)
    rig.out(*ASIDE, "dd", "if=/dev/zero", f"of={path}", "bs=4k", "count=250000")
    return rig.start(*ASIDE, "sh", "-c", "sleep 0.4; sync")


def top_of_dtop(bench: Bench, cpus: str) -> str:
    top = reading(bench, "-P", cpus)["who"][0]
    return f"{top['name']} {top['cpu_pct']:.1f}%"


def top_of_pidstat(bench: Bench, cpus: str) -> str:
    lines = bench.rig.out(*ASIDE, "pidstat", "-h", bench.seconds, 1).splitlines()
    tasks = [x.split(None, 9) for x in lines if re.match(r"\d", x)]
    found = [(float(x[7]), x[9]) for x in tasks if cpus in ("all", x[8]) and x[9] != "pidstat"]
    return "{1} {0:.1f}%".format(*max(found)) if found else "nothing"


def top_of_perf(bench: Bench, cpus: str) -> str:
    where = ["-a"] if cpus == "all" else ["-C", cpus]
    bench.rig.out(*ASIDE, "perf", "record", *where, "-o", "perf.data", "sleep", bench.seconds)
    text = bench.rig.out("perf", "report", "-i", "perf.data", "--stdio", "-q", "--sort=comm,sym")
    rows = [x.split() for x in text.splitlines() if x.strip() and not re.search("idle|halt", x)]
    return f"{rows[0][1]}: {rows[0][-1]} {rows[0][0]}" if rows else "nothing"


def culprits(bench: Bench) -> None:
    rig = bench.rig
    loads: dict[str, tuple[Callable[[], Process], str, str]] = {
        "a tick-dodger": (partial(rig.load, TICK_US, TICK_US / 10, 500), str(CPU), "load"),
        "short-lived processes": (partial(rig.load, 10_000, 600, kind="fork"), str(CPU), "load"),
        "a timer storm": (partial(rig.kernel_load, "timers", 400, 20_300), str(CPU), "timer"),
        "a UDP flood": (partial(rig.kernel_load, "udp", 1000, 0), str(CPU), "NET_RX"),
        "writeback": (partial(writeback, rig), "all", "kworker/"),
    }
    rows, right = [], 0
    for name, (start, cpus, culprit) in loads.items():
        tops = []
        for tool in top_of_dtop, top_of_pidstat, top_of_perf:
            if tool is top_of_dtop:
                rig.launch()
            load = start()
            tops.append(tool(bench, cpus))
            load.terminate()
            load.communicate()
            rig.run("dtop-launch", "--stop")
        rows.append([name, *tops])
        right += tops[0].startswith(culprit)
    print_table(["on top", "dtop", "pidstat", "perf record, but for idling"], rows)
    bench.check("the right culprit on top", f"{right} of 5", "5 of 5", right == 5)


def switch_cost(bench: Bench) -> None:
    """Two threads on one CPU, in short turns, since the machine's speed drifts by more than this."""
    rig = bench.rig
    team = [*pinned(CPU), HELPERS / "team", "pipes", 0.15, 2, 0]

    def ns_each(*prefix: object) -> float:
        return 1e9 / 2 / float(rig.out(*prefix, *team))

    def traced() -> float:
        reader = rig.start(*ASIDE, "dtop", "--no-burn", "--who", "-o", "json", 0.05)
        next_line(reader)
        took = ns_each()
        reader.terminate()
        reader.communicate()
        return took

    perf = ["perf", "record", "-q", "--switch-events", "-e", "dummy", "-a", "-o", "/dev/null"]
    trials: Trials[float] = {
        "alone": ns_each,
        "dtop": traced,
        "perf": partial(ns_each, *ASIDE, *perf),
    }
    found = bench.interleave(trials, 8 * bench.repeats)
    print_table(["", "ns a switch"], [[name, spread(found[name], 0)] for name in found])
    alone, dtop, peer = (statistics.quantiles(values, n=4)[0] for values in found.values())
    bench.at_most("added to a context switch, by the lower quartiles", dtop - alone, 200, " ns")
    bench.at_most("that over perf record --switch-events", (dtop - alone) / (peer - alone), 0.25)


def idle_effect(bench: Bench) -> None:
    def util(*options: str) -> float:
        return float(row(bench.rig.read("-si", 0.25, *options, prefix=ASIDE)[0])["util"])

    found = bench.interleave(
        {"with": partial(util, "--who"), "without": partial(util)}, 15 * bench.repeats
    )
    effect = statistics.median(found["with"]) - statistics.median(found["without"])
    bench.at_most("effect on an idle reading", abs(effect), 0.05, " points")


def many_threads(bench: Bench) -> None:
    rig = bench.rig
    sleepers = rig.start(HELPERS / "crowd", "sleepers", LIFE_S, 5000)
    next_line(sleepers)
    dtop = cpu_us_each(quietly(rig, "dtop-report", "--who-by=thread", 1), 1, bench.seconds)
    pidstat = cpu_us_each(quietly(rig, "pidstat", "-t", 1), 1, bench.seconds)
    sleepers.terminate()
    sleepers.wait()
    bench.at_most("a reading beside 5,000 sleeping threads", dtop, 1000, " us")
    bench.at_most(f"that over pidstat -t ({pidstat / 1000:.0f} ms)", dtop / pidstat, 0.1)


def bursts(bench: Bench) -> None:
    rig = bench.rig
    with open(rig.dir / "spikes", "w") as log:
        words = ["dtop-report", "-P", CPU, "--spikes=100us", "-o", "json"]
        reader = rig.start(*ASIDE, *words, stdout=log)
    time.sleep(0.5)
    seed = bench.random.randrange(1 << 16)
    pulses = rig.out(*pinned(CPU), HELPERS / "crowd", "pulses", 2 * bench.seconds, seed)
    reader.terminate()
    reader.wait()
    spikes = of_type(parse_lines((rig.dir / "spikes").read_text()), "spike")
    matches = match_pulses(pulses, spikes)
    right = 100 * sum(x.name == "crowd" for x in matches) / len(matches)
    timed = 100 * sum(x.error_us <= 50 for x in matches) / len(matches)
    bench.check(
        "bursts logged with the right name", f"{right:.1f}% of {len(matches)}", "99%", right >= 99
    )
    median = statistics.median(x.error_us for x in matches)
    measured = f"{timed:.1f}%; median {median:.0f} us"
    bench.check("start and end within 50 us of the burst's own", measured, "99%", timed >= 99)


def start_and_memory(bench: Bench) -> None:
    rig = bench.rig

    def took_ms(*options: str) -> float:
        start = time.monotonic()
        rig.out("dtop-report", "-si", 0.05, *options)
        return 1000 * (time.monotonic() - start)

    found = bench.interleave({"with": partial(took_ms, "--who"), "without": partial(took_ms)}, 9)
    added = statistics.median(found["with"]) - statistics.median(found["without"])
    bench.at_most("added to the start", added, 100, " ms")

    reader = quietly(rig, *ASIDE, "dtop-report", "--who", 1)
    sizes = []
    for count in 200_000, 800_000:
        rig.out(*pinned(CPU), HELPERS / "crowd", "churn", 100, count)
        status = Path(f"/proc/{reader.pid}/status").read_text()
        sizes.append(int(status.split("VmHWM:")[1].split()[0]) / 1024)
    reader.terminate()
    reader.wait()
    measured = f"{sizes[0]:.1f} MiB after 200,000, {sizes[1]:.1f} after a million"
    met = sizes[1] <= min(16, sizes[0] + 0.5)
    bench.check("peak memory over processes of distinct names", measured, "16 MiB, flat", met)


def run(bench: Bench) -> None:
    with bench.rig.burners("-t", 3600):
        bench.rig.calibrate(2, ASIDE)
        for part in (
            against_own_clock,
            unexplained,
            idle_effect,
            many_threads,
            bursts,
            start_and_memory,
        ):
            part(bench)
    culprits(bench)
    switch_cost(bench)
