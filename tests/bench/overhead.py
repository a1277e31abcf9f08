"""What dtop itself costs: time and memory, small and large, and its score under each compiler."""

import json
import os
import re
import shutil
import statistics
import subprocess
import time
from functools import partial

from bench import ASIDE, Bench, print_table, spread
from rig import CPU, ROOT, Json, Process, Rig, burner_pids, cpu_seconds, parse_lines, pinned
from rig import private_kib, row

FORMATS = ["text", "json", "csv", "prometheus", "trace", "classic"]


def cpu_us_each(process: Process, interval: float, readings: int) -> float:
    time.sleep(1.5 + interval / 2)
    before, start = cpu_seconds(process.pid), time.monotonic()
    time.sleep(interval * readings)
    used = cpu_seconds(process.pid) - before
    elapsed = time.monotonic() - start
    assert process.poll() is None, process.communicate()
    process.terminate()
    process.wait()
    return 1e6 * used * interval / elapsed


def quietly(rig: Rig, *words: object) -> Process:
    return rig.start(*words, stdout=subprocess.DEVNULL)


def live_view_us(rig: Rig, seconds: int) -> float:
    master, terminal = os.openpty()
    env = rig.env | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "LINES": "24", "COLUMNS": "80"}
    drain = rig.start("cat", stdin=master, stdout=subprocess.DEVNULL)
    used = cpu_us_each(rig.start("dtop", stdin=terminal, stdout=terminal, env=env), 1, seconds)
    drain.terminate()
    os.close(master)
    os.close(terminal)
    return used


def against_mpstat(bench: Bench) -> None:
    rig = bench.rig
    with rig.burners() as status:
        rig.calibrate()
        found = bench.interleave(
            {
                "mpstat -P ALL 1": lambda: cpu_us_each(
                    quietly(rig, "mpstat", "-P", "ALL", 1), 1, 6
                ),
                "dtop-report 1": lambda: cpu_us_each(quietly(rig, "dtop-report", 1), 1, 6),
                "the live view": lambda: live_view_us(rig, 6),
            }
        )
        bench.at_most(
            "a burner's private memory", max(map(private_kib, burner_pids(status))), 256, " KiB"
        )
    print_table(["real burners", "CPU us a reading"], [[x, spread(found[x], 0)] for x in found])
    mpstat, dtop, live = (statistics.median(runs) for runs in found.values())
    bench.at_most("reader's CPU time over mpstat's", dtop / mpstat, 0.5)
    bench.at_most("live view at 1 s", live / 1e4, 0.1, "%")
    passive = cpu_us_each(quietly(rig, "dtop", "--no-burn", 1), 1, 6)
    bench.at_most("--no-burn at 1 s", passive / 1e4, 0.05, "%")


def pretend(rig: Rig, slots: int) -> list[str]:
    """Writes a calibration for a fake set; returns a prefix under which /proc/stat is as long."""
    head = rig.calibration.read_text().split("cpus =")[0]
    figures = "score = 67178.25;\nfree_pct = 99.7531;\nirq_pct = 0.2104;\nnoise_pct = 0.0213;"
    entries = ",\n".join(f"{{\ncpu = {cpu};\n{figures}\n}}" for cpu in range(slots))
    head = re.sub("burn_loop = .*", 'burn_loop = "fake";', head)
    rig.calibration.write_text(f"{head}cpus = ({entries});\n")
    fields = "8123456 123456 2345678 98765432 34567 0 45678 1234 0 0"
    (rig.dir / "stat").write_text("".join(f"cpu{n} {fields}\n" for n in ["", *range(slots)]))
    mounts = "mount --bind stat /proc/stat && mount -t tmpfs none /sys/fs/cgroup"
    return ["unshare", "-m", "sh", "-c", mounts + ' && exec "$@"', "sh", *ASIDE]


def wall_ms(rig: Rig, *words: object) -> float:
    start = time.monotonic()
    rig.out(*words, timeout=None)
    return 1000 * (time.monotonic() - start)


def scaling(bench: Bench) -> None:
    rig = bench.rig
    costs: dict[str, list[float]] = {name: [] for name in FORMATS}
    for slots in 2, 1024, 8192:
        fake = rig.fake_set(f"0-{slots - 1}", pinned(CPU))
        reader = [*pretend(rig, slots), "dtop-report", "-i", 0.05, "-o"]
        for name in FORMATS:
            costs[name].append(cpu_us_each(quietly(rig, *reader, name), 0.05, 40))
        if slots == 8192:
            runs = [wall_ms(rig, *ASIDE, "dtop-report", "-si", "1ms", "-P", 0) for _ in range(9)]
            bench.at_most(
                "a run that loads 8,192 CPUs' calibration", statistics.median(runs), 100, " ms"
            )
        fake.terminate()
        fake.wait()
    rows = [[name, *(f"{us:.0f}" for us in costs[name])] for name in FORMATS]
    print_table(["CPU us a reading, fake set", "2 slots", "1,024", "8,192"], rows)
    bench.at_most("dearest format at 1,024 slots", max(x[1] for x in costs.values()), 1000, " us")
    bench.at_most(
        "cost a slot, 8,192 over 1,024", max(x[2] / x[1] / 8 for x in costs.values()), 1.25
    )


def memory(bench: Bench) -> None:
    rig = bench.rig
    fake = rig.fake_set("0-1023", pinned(CPU))
    reader = quietly(rig, *pretend(rig, 1024), "dtop-report", "-o", "json", "1ms")
    sizes = []
    for seconds in 2, 105:
        time.sleep(seconds)
        sizes.append(private_kib(reader.pid))
    with open(f"/proc/{reader.pid}/io", encoding="ascii") as file:
        writes = int(dict(line.split() for line in file)["syscw:"])
    for process in reader, fake:
        process.terminate()
        process.wait()
    bench.at_most("a reader's private memory at 1,024 slots", sizes[1], 4096, " KiB")
    bench.at_most(f"its growth over {writes:,} readings", sizes[1] - sizes[0], 0, " KiB")


def replaying(bench: Bench) -> None:
    """Real readings of one CPU under load, copied to 64 CPUs and to an hour."""
    rig = bench.rig
    load = rig.load(7000, 2000)
    rig.out("dtop", "-P", CPU, "--record", "short", 1, 3)
    load.terminate()
    run, *readings, summary = parse_lines((rig.dir / "short").read_text())

    def widened(line: Json) -> str:
        cpus = [line["cpus"][0] | {"cpu": cpu} for cpu in range(64)]
        return json.dumps(line | {"cpus": cpus}, separators=(",", ":")) + "\n"

    found = []
    for hours in 1, 10:
        with (rig.dir / "long").open("w") as file:
            file.write(widened(run))
            file.writelines([widened(reading) for reading in readings] * (1200 * hours))
            file.write(widened(summary))
        words = ["/usr/bin/time", "-f", "%e %M", "dtop", "--replay", "long"]
        found.append(list(map(float, rig.run(*words, stdout=subprocess.DEVNULL).stderr.split())))
    bench.at_most("replaying an hour of 64 CPUs", found[0][0], 3, " s")
    bench.at_most("ten hours over one", found[1][0] / found[0][0], 11)
    bench.at_most("memory for either", max(x[1] for x in found) / 1024, 16, " MiB")


def start_up(bench: Bench) -> None:
    rig = bench.rig
    launches = []
    for _ in range(9):
        time.sleep(0.2)
        launches.append(wall_ms(rig, "dtop-launch", "-d", "-t", 10))
        rig.stop()
    bench.at_most("dtop-launch -d", statistics.median(launches), 50, " ms")
    with rig.burners("--on-demand"):
        rig.calibration.unlink(missing_ok=True)
        rig.calibrate()
        wakes = []
        for _ in range(9):
            time.sleep(0.2)
            wakes.append(wall_ms(rig, "dtop-report", "-si", "1ms"))
    bench.at_most("a first reading from sleeping burners", max(wakes), 50, " ms")


def compilers(bench: Bench) -> None:
    rig = bench.rig
    builds = [(compiler, mode) for compiler in ("gcc", "clang") for mode in ("opt", "dbg")]
    for compiler, mode in builds:
        bazel = [
            "/usr/bin/bazel-4",
            "--batch",
            f"--output_base={rig.dir}/{compiler}",
            "build",
            "-c",
            mode,
        ]
        links = f"--symlink_prefix={rig.dir}/link-"
        env = os.environ | {"CC": compiler}
        rig.out(
            *bazel,
            links,
            "--experimental_no_product_name_out_symlink",
            "//burner:dtop-launch",
            cwd=ROOT,
            env=env,
        )
        shutil.copy(rig.dir / "link-bin/burner/dtop-launch", rig.bin / f"{compiler}-{mode}")

    def score(launcher: str) -> float:
        rig.out(launcher, "-d", "-t", 60)
        found = statistics.median(row(x)["score"] for x in rig.read(0.2, 10, prefix=ASIDE))
        rig.stop()
        return float(found)

    found = bench.interleave({f"{c}-{m}": partial(score, f"{c}-{m}") for c, m in builds})
    print_table(["build", "score"], [[name, spread(found[name], 0)] for name in found])
    medians = [statistics.median(scores) for scores in found.values()]
    bench.at_most("spread of score between builds", 100 * (max(medians) / min(medians) - 1), 1, "%")


def run(bench: Bench) -> None:
    for part in against_mpstat, scaling, memory, replaying, start_up, compilers:
        part(bench)
