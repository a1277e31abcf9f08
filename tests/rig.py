"""Runs dtop and known loads for the tests and the benchmark, and cleans up after them."""

from __future__ import annotations

import bisect
import contextlib
import itertools
import json
import os
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]
Process = subprocess.Popen[str]

ROOT = Path(__file__).absolute().parent.parent
BUILT = ROOT if "TEST_SRCDIR" in os.environ else ROOT / "bazel-bin"
HELPERS = BUILT / "tests/helpers"
COMMANDS = ["burner/dtop-launch", "reporter/dtop-report", "reporter/dtop"]
CPUS = sorted(os.sched_getaffinity(0))
CPU = CPUS[-1]
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
CLOCK_MONOTONIC_COARSE = 6
TICK_US = time.clock_getres(CLOCK_MONOTONIC_COARSE) * 1e6
LIFE_S = 120

CRASHES = {-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGBUS, -signal.SIGILL, -signal.SIGFPE}

_serial = itertools.count()


class Crash(Exception):
    """Not an AssertionError, so that no test is tried again after one."""


def check_survived(process: Process | subprocess.CompletedProcess[str]) -> None:
    if process.returncode in CRASHES:
        raise Crash(f"{process.args!r} died of signal {-process.returncode}")


def wait_for(condition: Callable[[], object], seconds: float = 5) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)
    return True


def alive(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def private_kib(pid: int) -> int:
    """Memory that only this process uses, the segment's pages left out."""
    lines = Path(f"/proc/{pid}/smaps").read_text().splitlines()
    total, counted = 0, True
    for fields in map(str.split, lines):
        if not fields[0].endswith(":"):
            counted = fields[1].endswith("p")
        elif counted and fields[0] == "Private_Dirty:":
            total += int(fields[1])
    return total


def row(reading: Json, cpu: int = CPU) -> Json:
    return next(entry for entry in reading["cpus"] if entry["cpu"] == cpu)


def window(reading: Json) -> tuple[float, float]:
    return reading["time"] - reading["elapsed"], reading["time"]


def parse_lines(text: str) -> list[Json]:
    return [json.loads(line) for line in text.splitlines()]


def of_type(lines: Sequence[Json], kind: str) -> list[Json]:
    return [line for line in lines if line["type"] == kind]


def named(line: Json, **wanted: object) -> list[Json]:
    """The rows of its list of names that have these fields."""
    return [x for x in line["who"] if all(x.get(key) == wanted[key] for key in wanted)]


def share(reading: Json, **wanted: object) -> float:
    return float(sum(x["cpu_pct"] or 0 for x in named(reading, **wanted)))


class Match(NamedTuple):
    name: str  # of the spike's largest cause; empty if there was no spike
    error_us: float  # of its start or its end, whichever is further off


def match_pulses(pulses: str, spikes: Sequence[Json]) -> list[Match]:
    """For each burst that the helper `crowd` printed, the spike that holds its middle."""
    matches = []
    for line in pulses.splitlines()[1:]:
        start, length = (int(field) / 1e9 for field in line.split())
        matches.append(Match("", 1e9))
        for spike in spikes:
            early, late = (
                start - spike["time"],
                spike["time"] + spike["length_us"] / 1e6 - start - length,
            )
            if min(early, late) > -length / 2:
                name = max(spike["causes"], key=lambda cause: float(cause["us"]))["name"]
                matches[-1] = Match(name, 1e6 * max(abs(early), abs(late)))
    return matches


def next_line(process: Process) -> str:
    assert process.stdout
    return process.stdout.readline()


def pinned(cpu: int) -> list[str]:
    return ["taskset", "-c", str(cpu)]


def fixed_work(seconds: float) -> list[object]:
    """A command that uses this much CPU time."""
    return [HELPERS / "load", "fixed", 30, 1, seconds * 1e6, 0]


def work_line(seconds: float, output: str = ">/dev/null") -> str:
    """The same for a shell, from a copy that any user can run."""
    return f"load fixed 30 1 {seconds * 1e6} 0 {output}"


def receiving_on(cpu: int) -> list[str]:
    """A prefix: a network of its own, whose loopback hands what it receives to this CPU."""
    mask = f"{1 << cpu % 32:x}" + ",00000000" * (cpu // 32)
    steps = ["mount -t sysfs none /sys", "ip link set lo up"]
    steps += [f"echo {mask} >/sys/class/net/lo/queues/rx-0/rps_cpus", 'exec "$@"']
    return ["unshare", "-nm", "sh", "-c", " && ".join(steps), "sh"]


def kernel_seconds() -> list[float]:
    """The fields of /proc/stat for CPU."""
    lines = Path("/proc/stat").read_text().splitlines()
    fields = next(line.split() for line in lines if line.startswith(f"cpu{CPU} "))
    return [int(field) / 100 for field in fields[1:]]


def stolen_seconds() -> float:
    return kernel_seconds()[7]


def in_cgroup(directory: Path) -> list[str]:
    return ["sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', str(directory)]


def set_quota(group: Path, percent: int) -> None:
    v2 = group / "cpu.max"
    (v2 if v2.exists() else group / "cpu.cfs_quota_us").write_text(f"{percent * 1000}")


def controller_root(controller: str) -> Path | None:
    """The top of a cgroup tree that we may change and that has the controller."""
    for line in Path("/proc/self/mounts").read_text().splitlines():
        _, mount, kind, options = line.split()[:4]
        if kind == "cgroup2":
            options = Path(mount, "cgroup.subtree_control").read_text().strip().replace(" ", ",")
        if kind.startswith("cgroup") and controller in options.split(","):
            return Path(mount) if os.access(mount, os.W_OK) else None
    return None


class Record:
    """Rising counters against real time, as a load recorded them."""

    def __init__(self, samples: Sequence[Sequence[float]]) -> None:
        self.samples = samples
        self.times = [sample[0] for sample in samples]

    @staticmethod
    def parse(text: str) -> Record:
        return Record([[int(n) / 1e9 for n in line.split()] for line in text.splitlines()])

    def _at(self, when: float, column: int) -> float:
        index = min(max(bisect.bisect(self.times, when), 1), len(self.times) - 1)
        before, after = self.samples[index - 1], self.samples[index]
        part = min(max((when - before[0]) / (after[0] - before[0]), 0), 1)
        return before[column] + part * (after[column] - before[column])

    def _percent(self, span: tuple[float, float] | None, column: int) -> float:
        start, end = span or (self.times[0], self.times[-1])
        return 100 * (self._at(end, column) - self._at(start, column)) / (end - start)

    def cpu(self, span: tuple[float, float] | None = None) -> float:
        """Percent of one CPU by the load's own clock."""
        return self._percent(span, 1)

    def work(self, span: tuple[float, float] | None = None) -> float:
        """Percent of the time spent on useful work."""
        return self._percent(span, 2)


def finish(load: Process) -> Record:
    load.terminate()
    return Record.parse(load.communicate(timeout=30)[0])


class Rig:
    """Installed commands, a home and a set name of their own; undoes all that it starts."""

    def __init__(self) -> None:
        self.undo = contextlib.ExitStack()
        self.dir = Path(self.undo.enter_context(tempfile.TemporaryDirectory(prefix="dtop-test-")))
        self.dir.chmod(0o777)
        self.undo.callback(self.check_sanitizers)
        self.bin = self.dir / "bin"
        self.bin.mkdir()
        for command in COMMANDS:
            shutil.copy(BUILT / command, self.bin)
        shutil.copy(HELPERS / "load", self.bin)
        self.is_root = os.geteuid() == 0
        self.name = self.fresh_name()
        self.reader: list[str] = []  # the prefix with which trial() reads
        self.segment = Path(f"/dev/shm/dtop.{self.name}")
        self.calibration = self.dir / "state/dtop/calibration.cfg"
        self.settings = self.dir / "config/dtop/dtop.conf"
        self.settings.parent.mkdir(parents=True)
        self.settings.write_text(f'name = "{self.name}";\n')
        self.env = {
            "PATH": f"{self.bin}:/usr/bin:/bin:/usr/sbin:/sbin",
            "HOME": str(self.dir),
            "XDG_STATE_HOME": str(self.dir / "state"),
            "XDG_CONFIG_HOME": str(self.dir / "config"),
            # Burners have no stderr, and are restarted when they die.
            "ASAN_OPTIONS": f"log_path={self.dir}/sanitizer",
            "UBSAN_OPTIONS": f"log_path={self.dir}/sanitizer",
            "LSAN_OPTIONS": f"suppressions={self.dir}/leaks.txt:print_suppressions=0",
        }
        (self.dir / "leaks.txt").write_text((ROOT / "tests/fuzz/leaks.txt").read_text())

    def check_sanitizers(self) -> None:
        reports = [path.read_text() for path in self.dir.glob("sanitizer.*")]
        if any(reports):
            raise Crash("\n".join(reports))

    def __enter__(self) -> Rig:
        return self

    def __exit__(self, *_: object) -> None:
        self.undo.close()

    def fresh_name(self) -> str:
        name = f"test{os.getpid()}-{next(_serial)}"
        self.undo.callback(
            lambda: self.run("dtop-launch", "--config=/dev/null", "-N", name, "--stop")
        )
        return name

    def run(self, *words: object, **options: Any) -> subprocess.CompletedProcess[str]:
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": LIFE_S}
        result = subprocess.run(
            [str(word) for word in words], **self._options(defaults | options), check=False
        )
        check_survived(result)
        return result

    def out(self, *words: object, **options: Any) -> str:
        result = self.run(*words, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def start(self, *words: object, **options: Any) -> Process:
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen([str(w) for w in words], **self._options(defaults | options))
        self.undo.callback(self._end, process)
        return process

    def _options(self, options: Json) -> Json:
        stdin = {} if "input" in options else {"stdin": subprocess.DEVNULL}
        return {"env": self.env, "cwd": self.dir, "text": True} | stdin | options

    @staticmethod
    def _end(process: Process) -> None:
        process.terminate()
        process.send_signal(signal.SIGCONT)
        with process:
            with contextlib.suppress(subprocess.TimeoutExpired, ValueError):
                process.communicate(timeout=10)
            process.kill()
        check_survived(process)

    def launch(self, *options: object, prefix: Sequence[str] = ()) -> Json:
        self.out(*prefix, "dtop-launch", "-d", "-t", LIFE_S, *options)
        return self.status(prefix)

    def stop(self) -> None:
        self.out("dtop-launch", "--stop")

    def status(self, prefix: Sequence[str] = ()) -> Json:
        return parse_lines(self.out(*prefix, "dtop-launch", "--status", "-o", "json"))[0]

    def calibrate(self, seconds: float = 1, prefix: Sequence[str] = ()) -> None:
        """Waits out a busy spell, which dtop rightly refuses. Any other failure is final."""
        deadline = time.monotonic() + 60
        while (result := self.run(*prefix, "dtop-report", "-c", "-i", seconds)).returncode:
            assert "% busy" in refusal(result) and time.monotonic() < deadline, result.stderr

    def read(self, *options: object, prefix: Sequence[str] = ()) -> list[Json]:
        return parse_lines(self.out(*prefix, "dtop-report", "-o", "json", *options))

    def cost(self, *words: object, prefix: Sequence[str] = ()) -> list[Json]:
        path = self.dir / "cost.json"
        path.unlink(missing_ok=True)
        self.out(*prefix, "dtop", "-o", "json", "--out", path, *words)
        return parse_lines(path.read_text())

    def server(self, seconds: float, answers: bool = False, prefix: Sequence[str] = ()) -> Process:
        """Does that much work, in a child, for each line written to `ask`; then writes to `done`.

        The children log their CPU time in `served`.
        """
        self.run("mkfifo", "-m666", "ask", "done")
        work = f"{work_line(seconds, '>>served')} & wait $!; {'echo >done' if answers else ':'}"
        script = f"trap 'kill $! 2>/dev/null; exit' TERM; exec 3<>ask; echo ready; while read -r _ <&3; do {work}; done"
        return self._ready(self.start(*prefix, "timeout", 10 * LIFE_S, "sh", "-c", script))

    def load(
        self,
        period_us: float = 1e6,
        busy_us: float = 1e6,
        phase_us: float = 0,
        *,
        kind: str = "grid",
        cpu: int = CPU,
        prefix: Sequence[str] = (),
    ) -> Process:
        """Saturating, unless told otherwise."""
        words = [HELPERS / "load", kind, LIFE_S, period_us, busy_us, phase_us]
        return self._ready(self.start(*prefix, *pinned(cpu), *words))

    def kernel_load(self, kind: str, count: int, period_us: float) -> Process:
        """Kernel work on CPU, driven from another where the kind allows."""
        network = receiving_on(CPU) if kind in ("udp", "tcp") else []
        words = [HELPERS / "kernel_load", kind, LIFE_S, count, period_us, CPU]
        return self._ready(self.start(*network, *pinned(CPUS[0]), *words))

    def loop_speed(self, seconds: float) -> float:
        """The plain loop's work a second on CPU, over the time that the steal clock leaves."""
        before = stolen_seconds()
        start, end, speed = map(float, self.out(*pinned(CPU), HELPERS / "plain", seconds).split())
        stolen = stolen_seconds() - before
        return speed / max(1 - stolen / (end - start), 0.01)

    def fake_set(self, cpus: str, prefix: Sequence[str] = ()) -> Process:
        return self._ready(self.start(*prefix, HELPERS / "fake_set", self.name, cpus, LIFE_S))

    @staticmethod
    def _ready(process: Process) -> Process:
        assert next_line(process) == "ready\n", process.communicate()
        return process

    def cgroup(self, parent: Path) -> Path:
        directory = parent / f"test{os.getpid()}-{next(_serial)}"
        directory.mkdir()
        self.undo.callback(self._remove_cgroup, directory)
        return directory

    def _remove_cgroup(self, directory: Path) -> None:
        self.run("dtop-launch", "--stop")
        wait_for(lambda: not (directory / "cgroup.procs").read_text())
        directory.rmdir()

    @contextlib.contextmanager
    def burners(self, *options: object, prefix: Sequence[str] = ()) -> Iterator[Json]:
        try:
            yield self.launch(*options, prefix=prefix)
        finally:
            self.stop()

    def trial(self, load: Process, seconds: float = 0.5, readings: int = 5) -> Trial:
        """Reads while the load runs, then ends the load."""
        time.sleep(0.1)
        taken = self.read(seconds, readings, prefix=pinned(CPUS[0]) + self.reader)[:readings]
        return Trial(taken, finish(load))


class Trial:
    """Several readings of one load, beside the truth for each."""

    def __init__(self, readings: list[Json], record: Record, cpu: int = CPU) -> None:
        self.readings = readings
        self.rows = [row(reading, cpu) for reading in readings]
        self.truths = [record.cpu(window(reading)) for reading in readings]
        self.kept = statistics.median(self.truths)
        self.work = statistics.median(record.work(window(reading)) for reading in readings)
        states = [entry["state"] for entry in self.rows]
        usual = statistics.mode(states)
        self.state = usual if states.count(usual) >= len(states) - 1 else "mixed"

    def median(self, column: str) -> float:
        return statistics.median(float(entry[column]) for entry in self.rows)

    def error(self, column: str = "util") -> float:
        """To hold a margin: the median error does, all but one twice it, and all four times it."""
        errors = [float(entry[column]) - truth for entry, truth in zip(self.rows, self.truths)]
        *_, second_worst, worst = sorted(abs(error) for error in errors)
        return max(abs(statistics.median(errors)), second_worst / 2, worst / 4)

    def precise(self) -> bool:
        """Whether the readings are `ok` and match the load's clock, on a noisy host too.

        That clock leaves out other tasks, and what it takes to wake the load. Both are in `util`,
        and a busy host triples the second. Neither can make a reading too low.
        """
        lowest = statistics.median(x["util"] - truth for x, truth in zip(self.rows, self.truths))
        return self.state == "ok" and lowest > -1 and self.error("task") < 2 and self.error() < 4


def refusal(result: subprocess.CompletedProcess[str], status: int = 1) -> str:
    """The single line with which a command failed."""
    assert (result.returncode, result.stderr.count("\n")) == (status, 1), result.stderr
    return result.stderr


def burner_pids(status: Json) -> list[int]:
    return [entry["pid"] for entry in status["cpus"]]
