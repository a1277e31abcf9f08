"""Names, spikes, phases, groups and the page: on small and large machines, and over a long run."""

import subprocess
import time

import made_up
from bench import Bench, print_table, spread
from browser import Browser
from overhead import cpu_us_each, pretend, quietly
from rig import LIFE_S, of_type, work_line


def live(bench: Bench) -> None:
    """The set is made up, so the kernel traces only the CPUs that it has."""
    rig = bench.rig
    features = ["-b", "--who", "--spikes=1s", "--marks=marks", "-ohtml"]
    with rig.burners():
        rig.calibrate()
    columns = []
    for slots in 2, 1024:
        prefix = pretend(rig, slots)
        fake = rig.fake_set(f"0-{slots - 1}")
        column = [
            f"{cpu_us_each(quietly(rig, *prefix, 'dtop-report', x, 0.1), 0.1, 10):.0f} us"
            for x in features
        ]
        start = time.monotonic()
        rig.run(*prefix, "dtop-report", "-r100", "--settle=0", "--", "true")
        columns.append([*column, f"{time.monotonic() - start:.2f} s"])
        fake.terminate()
        fake.wait()
    names = [*(f"a reading with `{x}`" for x in features), "`-r 100 -- true`"]
    print_table(["dtop's time", "2 CPUs", "1,024"], zip(names, *columns))


def replayed(bench: Bench) -> None:
    rig = bench.rig

    def took(cpus: int, option: str) -> str:
        (rig.dir / "run").write_text("".join(made_up.recording(cpus, 300)))
        start = time.monotonic()
        rig.out("dtop", "--replay=run", option, stdout=subprocess.DEVNULL)
        return f"{time.monotonic() - start:.2f}"

    options = ["-b", "--by=core", "--by=node", "-ohtml"]
    print_table(
        ["seconds to replay 300 readings", "4 CPUs", "1,024"],
        [[f"`{x}`", took(4, x), took(1024, x)] for x in options],
    )


def day(bench: Bench) -> None:
    rig = bench.rig
    writer = rig.start("dtop", "--replay=-", "-ohtml", "--out=day.html", stdin=subprocess.PIPE)
    assert writer.stdin
    writer.stdin.writelines(made_up.recording(256, 86_400))
    writer.communicate(timeout=LIFE_S)
    page = rig.dir / "day.html"
    bench.at_most("a day of 256 CPUs: the page's size", page.stat().st_size / 1e6, 3, " MB")
    browser = Browser(rig)
    bench.at_most("the time to open it", browser.open(page), 2, " s")
    peak = browser.value("largest(TIMELINE.lanes[1].peaks)")
    bench.check("one second at 100% on one CPU shows as", f"{peak}%", "100%", peak == 100)


def phases(bench: Bench) -> None:
    """The truth is the clock of the process that does a phase's work."""
    rig = bench.rig
    lengths = [bench.random.uniform(0.1, 0.13) for _ in range(10 * bench.repeats)]
    steps = [
        f"echo work >marks; {work_line(x, '>>clocks')}; echo >marks; sleep 0.02" for x in lengths
    ]
    lines = rig.cost("--marks=marks", "--sh", "; ".join(steps))
    truths = [int(x) / 1e9 for x in (rig.dir / "clocks").read_text().split() if x.isdigit()]
    errors = [100 * (x["cpu_s"] / truth - 1) for x, truth in zip(of_type(lines, "phase"), truths)]
    within = sum(abs(x) <= 3 for x in errors)
    measured = f"{within} of {len(errors)}; error {spread(errors)}%"
    bench.check("phases of about 0.1 s, within 3%", measured, "all", within == len(lengths))


def run(bench: Bench) -> None:
    for part in phases, live, replayed, day:
        part(bench)
