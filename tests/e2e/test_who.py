"""--who: names that add up to the total, with BPF and without."""

import json
import os
import shutil
import statistics
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families
from rig import CPU, CPUS, HELPERS, LIFE_S, NOBODY, finish, in_cgroup, named, next_line
from rig import parse_lines, pinned, refusal, share, wait_for, window

AS_ANYONE = pytest.mark.parametrize("user", [[], NOBODY], ids=["bpf", "proc"])
pytestmark = pytest.mark.root


def who(rig, *options, user=(), readings=3):
    return rig.read("--who", *options, 0.4, readings, prefix=[*pinned(CPUS[0]), *user])


def median_share(readings, **wanted):
    return statistics.median(share(x, **wanted) for x in readings if x["type"] == "interval")


@AS_ANYONE
@pytest.mark.parametrize("options", [[], ["-P", CPU], ["--no-burn"], ["--basis=score"]], ids=str)
def test_rows_add_up_and_leave_out_burners(running, user, options):
    running.calibration.parent.chmod(0o755)
    running.load(7000, 2000)
    for reading in who(running, *options, user=user):
        total = sum(entry["util"] or 0 for entry in reading["cpus"])
        assert share(reading) == pytest.approx(total, abs=0.002)
        assert not [x for x in reading["who"] if "dtop-burn" in x["name"]]
        assert named(reading, name="load") and named(reading, name="idle floor")
    assert CPU != CPUS[0] and "-P" in options or named(reading, name="dtop-report")


@AS_ANYONE
@pytest.mark.parametrize("shape", [(4000, 1000, 500), (1e6, 1e6)], ids=["dodger", "saturating"])
@pytest.mark.measures
def test_task_gets_what_its_own_clock_shows(running, user, shape):
    load = running.load(*shape)
    readings = who(running, user=user)[:-1]
    record = finish(load)
    errors = [share(x, pid=load.pid) - record.cpu(window(x)) for x in readings]
    assert abs(statistics.median(errors)) < 2
    assert readings[0]["who"][0]["pid"] == load.pid


@pytest.mark.parametrize("user, name", [([], "load"), (NOBODY, "ended children of load")])
@pytest.mark.measures
def test_short_lived_processes_are_grouped_by_name(running, user, name):
    running.load(5000, 1000, kind="fork")
    readings = who(running, user=user)
    assert 15 < median_share(readings, name=name) < 45
    assert abs(median_share(readings, name="unexplained")) < 5
    assert len(named(readings[-1], name=name)) < 5


@pytest.mark.measures
def test_child_that_was_named_is_not_counted_again_when_it_ends(running):
    reader = running.start(*NOBODY, "dtop-report", "--who", "-o", "json", 0.2, 10)
    next_line(reader)
    running.out("sh", "-c", f"{HELPERS}/load fixed 9 1 600000 0; sleep 0.5")
    summary = parse_lines(reader.stdout.read())[-1]
    assert share(summary, name="load") > 15 and abs(share(summary, name="unexplained")) < 10


@pytest.mark.two_cpus
@pytest.mark.parametrize("options", [[], ["--no-burn"]], ids=["burners", "no-burn"])
@pytest.mark.parametrize(
    "shape, kind, name",
    [(("udp", 1000, 0), "softirq", "NET_RX"), (("long-irq", 5000, 20_300), "irq", "timer")],
)
@pytest.mark.measures
def test_kernel_work_is_named(running, options, shape, kind, name):
    if options:
        running.stop()
    running.kernel_load(*shape)
    summary = who(running, "-P", CPU, *options)[-1]
    top = next(x for x in summary["who"] if x["kind"] != "task")
    assert (top["kind"], top["name"]) == (kind, name) and top["cpu_pct"] > 3 and top["count"] > 20
    assert share(summary, name="unexplained") > -3


def test_user_gets_counts_and_one_line_on_what_root_adds(running):
    running.calibration.parent.chmod(0o755)
    result = running.run(*NOBODY, "dtop-report", "--who", "-o", "json", "-si", 0.2)
    assert result.stderr.count("\n") == 1 and "root would add" in result.stderr
    (timer,) = named(json.loads(result.stdout), kind="irq", name="timer")
    assert timer["cpu_pct"] is None and timer["count"] > 10


def test_no_name_passes_hidepid(running):
    running.load()
    script = 'mount -t proc -o hidepid=2 proc /proc && exec "$@"'
    summary = who(running, user=["unshare", "-m", "sh", "-c", script, "sh", *NOBODY])[-1]
    assert not named(summary, name="load") and share(summary, name="unexplained") > 50
    assert b"load" not in running.segment.read_bytes()


@AS_ANYONE
def test_grouping_by_thread_and_cgroup(running, cgroup, user):
    group = cgroup()
    team = running.start(*in_cgroup(group), HELPERS / "team", "pipes", LIFE_S, 2, 100_000)
    assert wait_for(lambda: len(os.listdir(f"/proc/{team.pid}/task")) == 3)
    threads = {int(x) for x in os.listdir(f"/proc/{team.pid}/task")} - {team.pid}

    def top(by, count):
        return running.read("--who-by", by, "-si", 0.4, prefix=user)[0]["who"][:count]

    assert top("process", 1)[0]["pid"] == team.pid
    assert {x["pid"] for x in top("thread", 2)} == threads
    assert top("cgroup", 1)[0]["name"] == f"/{group.name}"


def test_worker_has_its_workqueue(running):
    loop = "for i in $(seq 500); do echo x >/var/tmp/$0; sync /var/tmp/$0; sleep 0.01; done"
    running.undo.callback(Path("/var/tmp", running.name).unlink, missing_ok=True)
    running.start("sh", "-c", loop, running.name)
    names = [x["name"] for x in who(running)[-1]["who"] if x["name"].startswith("kworker/")]
    assert any("-" in name for name in names), names


def test_pids_are_those_of_the_readers_namespace(running):
    running.load(7000, 2000)
    shutil.copy(HELPERS / "load", running.bin / "inner")
    script = "inner grid 9 7000 2000 0 >/dev/null & echo $!; dtop-report --who -o json -si 0.4"
    pid, reading = parse_lines(running.out("unshare", "-pf", "--mount-proc", "sh", "-c", script))
    assert named(reading, name="inner")[0]["pid"] == pid
    assert named(reading, name="load")[0]["pid"] is None


@pytest.mark.measures
def test_time_that_overflows_the_tables_is_other(running):
    running.start(*pinned(CPU), HELPERS / "crowd", "churn", LIFE_S, 10**9)
    (reading,) = running.read("--who", "-P", CPU, "-si", 2.5, prefix=pinned(CPUS[0]))
    assert len(reading["who"]) <= 105 and share(reading, name="other") > 10
    assert abs(share(reading, name="unexplained")) < 5


@AS_ANYONE
def test_odd_names_stay_text(running, user):
    odd = running.bin / os.fsdecode(b'a) "\\\n\x1b[2J\xff<')
    shutil.copy(HELPERS / "load", odd)
    next_line(running.start(odd, "grid", LIFE_S, 1000, 1000, 0))
    shown = 'a) "\\??[2J?<'
    assert who(running, user=user, readings=1)[0]["who"][0]["name"] == shown
    assert shown in running.out(*user, "dtop-report", "--who", "-si", 0.2)
    metrics = running.out(*user, "dtop-report", "--who", "-si", 0.2, "-o", "prometheus")
    families = {x.name: x.samples for x in text_string_to_metric_families(metrics)}
    assert shown in [x.labels["name"] for x in families["dtop_who_cpu_ratio"]]


def test_program_is_held_by_descriptors_alone_and_ends_with_a_kill(running):
    def loaded(number):
        """BPF_PROG_GET_FD_BY_ID, in a process that takes the descriptor away with it."""
        call = f"ctypes.CDLL(None).syscall(321, 13, struct.pack('III', {number}, 0, 0), 12) < 0"
        return running.run("python3", "-c", f"import ctypes, struct; exit({call})").returncode == 0

    if os.uname().machine != "x86_64":
        pytest.skip("knows the system call's number on x86-64 only")
    reader = running.start("dtop-report", "--who", "-o", "json", 0.1)
    next_line(reader)
    lines = "".join(
        x.read_text() for x in Path(f"/proc/{reader.pid}/fdinfo").iterdir()
    ).splitlines()
    numbers = {line.split()[1] for line in lines if line.startswith("prog_id:")}
    assert numbers and all(map(loaded, numbers))
    reader.kill()
    assert wait_for(lambda: not any(map(loaded, numbers)))


@pytest.mark.parametrize("form", ["text", "json", "prometheus"])
def test_replay_has_the_same_names(running, form):
    running.load(7000, 2000)
    live = running.out("dtop-report", "--who", "--record", "run", "-o", form, 0.1, 4)
    assert running.out("dtop-report", "--who", "--replay", "run", "-o", form) == live
    for merged in running.read("--replay", "run", "-i", 0.2):
        assert share(merged) == pytest.approx(sum(x["util"] for x in merged["cpus"]), abs=0.002)
        assert merged["who"][0]["name"] == "load"


def test_names_that_cannot_be_had_are_refused(running):
    running.out("dtop-report", "--record", "plain", 0.05, 2)
    running.out("dtop-report", "--record", "named", "--who", 0.05, 2)
    assert "no names" in refusal(running.run("dtop", "--replay", "plain", "--who"))
    assert "by process" in refusal(running.run("dtop", "--replay", "named", "--who-by=cgroup"))
    assert "--who" in refusal(running.run("dtop", "--who", "-o", "csv"), 2)


@pytest.mark.measures
def test_orphans_life_is_not_charged_to_the_interval_of_its_end(running):
    """The process that waits for it is not the one that started it."""
    script = "sh -c 'load fixed 9 1 900000 0 >/dev/null & sleep 0.85' & sleep 1.6"
    reader = ["dtop-report", "--who", "-o", "json", "0.2", "9"]
    words = f"{' '.join(NOBODY + reader)} & {script}; wait"
    readings = parse_lines(running.out("unshare", "-pf", "--mount-proc", "sh", "-c", words))
    assert min(share(x, name="unexplained") for x in readings) > -60
