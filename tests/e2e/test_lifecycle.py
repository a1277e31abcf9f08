"""Launching, stopping and killing sets, and what is left afterwards."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from rig import CPU, CPUS, NOBODY, alive, burner_pids, cpu_seconds, next_line, parse_lines
from rig import Crash, pinned, refusal, row, wait_for


def await_status(rig):
    assert wait_for(lambda: rig.run("dtop-launch", "--status").returncode == 0)
    return rig.status()


def assert_nothing_left(rig, status):
    assert not any(map(alive, burner_pids(status)))
    assert not rig.segment.exists()
    assert rig.name not in (status["cgroup"] or "") or not Path(status["cgroup"]).exists()


def test_burners_are_pinned_and_lowest_priority(rig):
    status = rig.launch()
    assert [entry["cpu"] for entry in status["cpus"]] == CPUS
    for cpu, pid in zip(CPUS, burner_pids(status)):
        assert os.sched_getaffinity(pid) == {cpu}
        assert os.sched_getscheduler(pid) == os.SCHED_IDLE
        assert os.getpriority(os.PRIO_PROCESS, pid) == 19
        assert Path(f"/proc/{pid}/comm").read_text() == f"dtop-burn/{cpu}\n"
    assert status["yielding"] in rig.out("dtop-launch", "--status")


def test_taskset_limits_the_cpus(rig):
    reading = parse_lines(rig.out(*pinned(CPU), "dtop", "-o", "json", "-si", 0.1))[0]
    assert [entry["cpu"] for entry in reading["cpus"]] == [CPU]


@pytest.mark.parametrize("options", [[], ["--no-cgroup"]], ids=["default", "no-cgroup"])
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGHUP", "stop", "timeout"])
def test_launcher_leaves_nothing(rig, how, options):
    launcher = rig.start("dtop-launch", *options, "-t", 1 if how == "timeout" else 30)
    status = await_status(rig)
    assert status["pid"] == launcher.pid
    if how == "stop":
        launcher.send_signal(signal.SIGSTOP)
        rig.stop()
    elif how != "timeout":
        launcher.send_signal(getattr(signal, how))
    assert launcher.wait(10) == 0
    assert_nothing_left(rig, status)


UNCAUGHT = {"SIGKILL", "SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU"}
HARMLESS = {"SIGCHLD", "SIGCONT", "SIGURG", "SIGWINCH", "SIGPIPE"}


def test_every_signal_that_can_be_caught_cleans_up(rig):
    for number in set(signal.Signals) - {signal.Signals[name] for name in UNCAUGHT | HARMLESS}:
        launcher = rig.start("dtop-launch", "-t", 30)
        status = await_status(rig)
        launcher.send_signal(number)
        assert launcher.wait(10) == 0, number
        assert_nothing_left(rig, status)


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGALRM", "SIGKILL"])
def test_dtop_leaves_nothing(rig, how):
    dtop = rig.start("dtop", "-o", "json", 0.05)
    assert next_line(dtop) and next_line(dtop)
    status = rig.status()
    dtop.send_signal(getattr(signal, how))
    rest = dtop.stdout.read()
    if how == "SIGKILL":
        assert wait_for(lambda: not alive(status["pid"]))
    else:
        assert dtop.wait() == 0 and parse_lines(rest)[-1]["type"] == "summary"
    assert_nothing_left(rig, status)


@pytest.mark.parametrize("options", [[], ["--no-cgroup"]], ids=["default", "no-cgroup"])
def test_killed_launcher(rig, options):
    status = rig.launch(*options)
    rig.calibrate(0.3)
    reader = rig.start("dtop-report", "-o", "csv", 60)
    next_line(reader)
    os.kill(status["pid"], signal.SIGKILL)
    assert wait_for(lambda: not any(map(alive, burner_pids(status))))
    assert "launcher died" in refusal(rig.run("dtop-report"))
    with rig.burners():
        assert reader.wait(5) == 1 and "launcher died" in reader.stderr.read()
    assert_nothing_left(rig, status)


def test_reader_never_mixes_two_launches(running):
    reader = running.start("dtop-report", "-o", "json", 0.1)
    next_line(reader)
    reader.send_signal(signal.SIGSTOP)
    running.stop()
    stopped_at = time.time()
    running.launch()
    reader.send_signal(signal.SIGCONT)
    assert reader.wait(5) == 1 and "stopped" in reader.stderr.read()
    assert all(x["time"] < stopped_at for x in parse_lines(reader.stdout.read()))


def test_second_launch_names_the_first(rig):
    pid = rig.launch("-P", CPU)["pid"]
    for name in rig.name, rig.fresh_name():
        message = refusal(rig.run("dtop-launch", "-d", "-t5", "-N", name))
        assert f"'{rig.name}'" in message and str(pid) in message
    assert rig.name in refusal(rig.run("dtop", "-s", "-N", rig.fresh_name()))


@pytest.mark.two_cpus
def test_sets_on_different_cpus_coexist(rig):
    rig.launch("-P", CPU)
    rig.out("dtop-launch", "-d", "-t5", "-P", CPUS[0], "-N", rig.fresh_name())
    assert "runs on CPUs" in refusal(rig.run("dtop-report", "-P", CPUS[0]))


@pytest.mark.parametrize("names", [1, 20])
def test_twenty_racing_launches_leave_one_set(rig, names):
    chosen = [rig.fresh_name() for _ in range(names)] * (20 // names)
    racers = [rig.start("dtop-launch", "-d", "-t30", "-N", name) for name in chosen]
    assert sorted(racer.wait() for racer in racers) == [0] + [1] * 19
    assert sum(Path(f"/dev/shm/dtop.{name}").exists() for name in set(chosen)) == 1


def test_many_dtops_at_once(rig):
    rig.out("dtop", "-c", "--force", "-i", 0.3)
    racers = [rig.start("dtop", "-s", "-i", 0.001 + i / 200) for i in range(12)]
    assert [racer.communicate()[1] for racer in racers] == [""] * 12
    assert wait_for(lambda: not rig.segment.exists())


def test_killed_burner_is_restarted_up_to_a_bound(running):
    reader = running.start("dtop-report", "-o", "json", 0.1)
    next_line(reader)
    seen = {None}
    for _ in range(6):
        assert wait_for(lambda: row(running.status())["pid"] not in seen)
        pid = row(running.status())["pid"]
        seen.add(pid)
        os.kill(pid, signal.SIGKILL)
    time.sleep(0.6)
    reader.terminate()
    rows = [row(x) for x in parse_lines(reader.stdout.read())[:-1]]
    assert rows[-1]["reason"] == "the burner is dead"
    assert all(entry["util"] is None or entry["score"] != 0 for entry in rows)
    assert len(CPUS) == 1 or row(running.status())["state"] == "dead"


@pytest.mark.two_cpus
def test_moved_burner_returns_and_spoils_the_interval(running):
    burner = row(running.status())["pid"]
    reader = running.start("dtop-report", "-o", "json", 0.2, 4)
    next_line(reader)
    os.sched_setaffinity(burner, {CPUS[0]})
    states = [row(x)["state"] for x in parse_lines(reader.stdout.read())[:-1]]
    assert "none" in states and states[-1] == "ok"
    assert os.sched_getaffinity(burner) == {CPU}


def test_on_demand_burners_sleep_until_read(rig):
    status = rig.launch("--on-demand")

    def used():
        return sum(map(cpu_seconds, burner_pids(status) + [status["pid"]]))

    for _ in range(2):
        assert wait_for(lambda: row(rig.status())["state"] == "parked")
        time.sleep(0.1)
        before = used()
        time.sleep(0.3)
        assert used() == before
        assert row(rig.read("-si", 0.1)[0])["score"] > 0


@pytest.mark.parametrize("damage", ["deleted", "truncated"])
def test_segment_damaged_while_in_use(running, damage):
    status = running.status()
    reader = running.start("dtop-report", "-o", "json", "1ms", stdout=subprocess.DEVNULL)
    assert wait_for(lambda: running.status()["readers"])
    time.sleep(0.1)
    running.segment.unlink() if damage == "deleted" else os.truncate(running.segment, 0)
    assert reader.wait(5) == 1 and reader.stderr.read().count("\n") == 1
    assert wait_for(lambda: not alive(status["pid"]))
    assert_nothing_left(running, status)


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda data: b"", "empty"),
        (lambda data: data[:100], "truncated"),
        (lambda data: data[:-100], "truncated"),
        (lambda data: b"x" * len(data), "corrupt"),
        (lambda data: data[:8] + b"\x63" + data[9:], "version 99"),
        (lambda data: data[:12] + b"\xff" * 4 + data[16:], "corrupt"),
        (lambda data: data, "launcher died"),
        (None, "not a dtop segment"),
    ],
)
def test_bad_segment_is_refused_and_then_replaced(rig, change, cause):
    with rig.burners():
        data = rig.segment.read_bytes()
    rig.segment.write_bytes(change(data)) if change else os.mkfifo(rig.segment)
    assert cause in refusal(rig.run("dtop-report", "-s", timeout=5))
    assert rig.launch()["name"] == rig.name


def test_no_launch_beside_a_set_of_another_version(rig):
    rig.launch()
    with rig.segment.open("r+b") as segment:
        segment.seek(8)
        segment.write(b"\x63")
    assert "version 99" in refusal(rig.run("dtop-launch", "-t1", "-N", rig.fresh_name()))
    rig.stop()


def test_stop_spares_a_process_with_a_recorded_pid(rig):
    bystander = rig.start("sleep", 30)
    with rig.burners() as status:
        data = rig.segment.read_bytes()
    for pid in burner_pids(status) + [status["pid"]]:
        data = data.replace(pid.to_bytes(4, "little"), bystander.pid.to_bytes(4, "little"))
    rig.segment.write_bytes(data)
    assert "no burners" in refusal(rig.run("dtop-launch", "--stop"))
    assert bystander.poll() is None and not rig.segment.exists()


@pytest.mark.root
def test_roots_set_serves_all_and_a_users_only_that_user(rig):
    with rig.burners(prefix=["sh", "-c", 'umask 077; exec "$@"', "sh"]):
        assert rig.read("-si", 0.05, prefix=NOBODY)[0]["type"] == "interval"
        assert "not permitted" in refusal(rig.run(*NOBODY, "dtop-launch", "--stop"))
    launcher = rig.launch(prefix=NOBODY)["pid"]
    assert "neither root nor you" in refusal(rig.run("dtop", "-s"))
    os.kill(launcher, signal.SIGKILL)
    assert wait_for(lambda: not alive(launcher))
    assert "util" in rig.out("dtop", "-si", 0.05)


def test_crash_of_a_burner_fails_a_sanitized_test(rig):
    if not os.environ.get("DTOP_SANITIZED"):
        pytest.skip("needs a sanitized build")
    burner = row(rig.launch())["pid"]
    os.kill(burner, signal.SIGSEGV)
    assert wait_for(lambda: not alive(burner))
    with pytest.raises(Crash, match="SEGV"):
        rig.check_sanitizers()
    for report in rig.dir.glob("sanitizer.*"):
        report.unlink()
