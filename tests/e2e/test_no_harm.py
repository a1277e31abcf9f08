"""Where burning would hurt, burners sleep or are not started, and readings go on."""

import json
import os
import shutil
import signal
import statistics
from pathlib import Path

import pytest
from rig import CPU, CPUS, HELPERS, NOBODY, TICK_US, alive, controller_root, cpu_seconds
from rig import fixed_work, in_cgroup, next_line, parse_lines, refusal, row, set_quota, wait_for

OWN_SHM = 'mount -t tmpfs none /dev/shm && exec "$@"'


@pytest.mark.measures
@pytest.mark.parametrize("company", ["no set", "a set", "a parked set"])
def test_no_burn_sees_a_load_that_dodges_the_tick(rig, company):
    if company != "no set":
        status = rig.launch(*["--on-demand"] * (company == "a parked set"))
    with rig.settings.open("a") as file:
        file.write("no_burn = true;\n")
    trial = rig.trial(rig.load(TICK_US, TICK_US / 2, TICK_US / 8), 1, 3)
    assert trial.state == "coarse" and trial.error("task") < 2
    assert trial.rows[0]["score"] is None and trial.median("tick") < 15
    assert company != "no set" or not rig.segment.exists()
    assert company != "a parked set" or cpu_seconds(row(status)["pid"]) < 0.05
    assert not rig.calibration.exists()


@pytest.mark.parametrize("output", ["text", "json", "csv", "prometheus", "trace", "classic"])
def test_no_burn_writes_and_records_every_format(rig, output):
    result = rig.run("dtop", "--no-burn", "-o", output, "--record", "run", 0.06, 2)
    assert (result.returncode, result.stderr) == (0, "") and "til" in result.stdout
    assert rig.out("dtop", "--replay", "run", "-o", output) == result.stdout


@pytest.mark.measures
def test_no_burn_costs_a_command(rig):
    result = rig.cost("--no-burn", "--", *fixed_work(0.5))[0]
    assert result["cpu_s"] == pytest.approx(0.5, abs=0.06)


def test_no_burn_does_not_take_another_sets_burner_for_load(rig):
    rig.launch("-P", CPU)
    entry = row(rig.read("--no-burn", "-N", "other", "-si", 0.06)[0])
    assert entry["state"] == "none" and "another set" in entry["reason"]


@pytest.fixture
def container(cgroup):
    """A quota of half a CPU, with a group for dtop and one for the workload below it."""
    top = cgroup()
    set_quota(top, 50)
    return in_cgroup(cgroup(parent=top)), in_cgroup(cgroup(parent=top))


@pytest.mark.root
@pytest.mark.measures
@pytest.mark.parametrize("first", ["workload", "dtop"])
def test_shared_quota_is_left_to_the_workload(rig, container, first):
    if first == "dtop":
        assert row(rig.launch(prefix=container[0]))["state"] == "running"
    load = rig.load(10_000, 4_000, prefix=container[1])
    if first == "workload":
        rig.launch(prefix=container[0])
    assert wait_for(lambda: row(rig.status())["state"] == "withheld", 1)
    assert "quota" in refusal(rig.run("dtop", "-c"))
    trial = rig.trial(load, 1, 3)
    assert trial.state == "coarse" and trial.error() < 2 and trial.kept > 38.5


@pytest.mark.root
def test_burners_return_when_the_quota_is_theirs_again(rig, container):
    other = rig.start(*container[0], "sh", "-c", "echo; exec sleep 60")
    next_line(other)
    status = rig.launch(prefix=container[0])
    assert row(status)["state"] == "withheld" and cpu_seconds(row(status)["pid"]) < 0.05
    other.terminate()
    other.wait()
    assert wait_for(lambda: row(rig.status())["state"] == "running", 15)


@pytest.mark.root
@pytest.mark.measures
def test_command_under_a_quota_keeps_it(rig, container):
    rig.out(*container[0], "dtop", "-o", "json", "--out", "cost", "--", *fixed_work(0.2))
    result = json.loads((rig.dir / "cost").read_text())
    assert result["wall_s"] < 0.45 and result["cpu_s"] == pytest.approx(0.2, abs=0.05)


@pytest.mark.root
@pytest.mark.two_cpus
@pytest.mark.measures
@pytest.mark.parametrize("shape", [(2, 50_000), (4, 200_000)])
def test_unpinned_threads_in_a_sibling_cgroup_keep_their_speed(rig, cgroup, shape):
    theirs, ours = in_cgroup(cgroup()), in_cgroup(cgroup())
    kept = []
    for _ in range(5):
        words = [*theirs, HELPERS / "team", "barrier", 0.4, *shape]
        alone = float(rig.out(*words))
        with rig.burners(prefix=ours + NOBODY):
            kept.append(float(rig.out(*words)) / alone)
    assert statistics.median(kept) > 0.9


@pytest.mark.root
def test_idle_group_inside_a_cgroup_namespace_is_not_relied_on(rig, cgroup):
    top = controller_root("cpu")
    kind = "cgroup2" if (cgroup() / "cgroup.controllers").exists() else "cgroup -o cpu"
    steps = f'umount -l {top} && mount -t {kind} none {top} && exec "$@"'
    box = cgroup()
    status = rig.launch(prefix=[*in_cgroup(box), "unshare", "-Cm", "sh", "-c", steps, "sh"])
    assert status["yielding"] == "backing off" and not list(box.glob("dtop*"))


@pytest.mark.root
@pytest.mark.parametrize("unshared", ["-m", "-mT", "-mUr"])
def test_sets_with_their_own_dev_shm_notice_each_other(rig, unshared):
    rig.launch("-P", CPU)
    box = ["unshare", unshared, "-pf", "--mount-proc", "sh", "-c", OWN_SHM, "sh"]
    assert "another container" in refusal(rig.run(*box, "dtop", "-P", CPU, "-si", 0.1))
    rig.stop()
    assert "util" in rig.out(*box, "dtop", "-P", CPU, "-si", 0.1)


@pytest.mark.root
def test_killed_containers_cgroup_is_cleared_and_not_in_the_way(rig, cgroup):
    top = cgroup().parent
    box = ["unshare", "-mpf", "--kill-child", "--mount-proc", "sh", "-c", OWN_SHM, "sh"]

    def groups():
        return list(top.glob(f"dtop.{rig.name}.*"))

    for _ in range(2):
        killed = rig.start(*box, "dtop-launch", "-t", 30)
        assert wait_for(
            lambda: [bool((x / "cgroup.procs").read_text()) for x in groups()] == [True]
        )
        killed.kill()
        assert wait_for(lambda: not (groups()[0] / "cgroup.procs").read_text())
    rig.out("dtop", "-N", rig.fresh_name(), "-si", 0.05)
    assert not groups()


def test_dead_set_of_another_name_is_cleared_but_no_other_file(rig):
    bystander = Path(f"{rig.segment}.json")
    bystander.write_text("{}")
    rig.undo.callback(bystander.unlink)
    launcher = rig.launch()["pid"]
    os.kill(launcher, signal.SIGKILL)
    assert wait_for(lambda: not alive(launcher))
    rig.out("dtop", "-N", rig.fresh_name(), "-si", 0.05)
    assert not rig.segment.exists() and bystander.exists()


@pytest.mark.root
def test_root_is_told_whose_set_is_in_the_way(rig):
    rig.launch(prefix=NOBODY)
    for words in ["dtop", "-s"], ["dtop-launch", "-t1", "-N", rig.fresh_name()]:
        message = refusal(rig.run(*words))
        assert "user nobody" in message and f"dtop-launch --stop -N {rig.name}" in message


@pytest.mark.root
@pytest.mark.measures
def test_lxcfs_is_neither_read_nor_believed(rig, cgroup):
    if not shutil.which("lxcfs") or not os.path.exists("/dev/fuse"):
        pytest.skip("needs lxcfs and FUSE")
    (rig.dir / "lxcfs").mkdir()
    daemon = rig.start("unshare", "-m", "lxcfs", "-f", "-p", "lxcfs.pid", rig.dir / "lxcfs")
    enter = ["nsenter", "-m", "-t", str(daemon.pid)]
    assert wait_for(
        lambda: rig.run(*enter, "test", "-e", rig.dir / "lxcfs/proc/stat").returncode == 0
    )
    for name in "stat", "loadavg":
        rig.out(*enter, "mount", "--bind", rig.dir / "lxcfs/proc" / name, f"/proc/{name}")
    rig.launch(prefix=enter + in_cgroup(cgroup()) + NOBODY)
    rig.reader = enter + NOBODY
    before = cpu_seconds_of_threads(daemon.pid)
    trial = rig.trial(rig.load(20_000, 6_000), 0.3)
    assert cpu_seconds_of_threads(daemon.pid) - before < 0.002
    assert trial.state == "ok" and trial.error("task") < 2 and trial.rows[0]["tick"] is None


def cpu_seconds_of_threads(pid):
    return sum(cpu_seconds(int(task.name)) for task in Path(f"/proc/{pid}/task").iterdir())


@pytest.mark.measures
def test_selftest_times_loads_with_and_without_burners(rig):
    result = rig.run("dtop", "--selftest", "-o", "json")
    harm = next(x for x in parse_lines(result.stdout) if x["type"] == "harm")
    assert abs(harm["computing"]) < 10 and abs(harm["waking"]) < 20
    assert (harm["waking_across"] is None) == (len(CPUS) < 2) and harm["stalled_s"] >= 0
    assert not rig.segment.exists()


@pytest.mark.root
@pytest.mark.measures
def test_first_run_without_root_calibrates_and_is_precise(rig, cgroup):
    reading = parse_lines(rig.out(*in_cgroup(cgroup()), *NOBODY, "dtop", "-o", "json", "-s"))[0]
    assert reading["calibrated"] and reading["all"]["state"] == "ok"


def test_no_burn_reads_beside_another_sets_parked_burners(rig):
    rig.launch("--on-demand")
    assert rig.read("--no-burn", "-N", "other", "-si", 0.1)[0]["all"]["state"] == "coarse"


def test_no_burn_notices_burners_that_come_and_go_between_readings(rig):
    reader = rig.start("dtop", "--no-burn", "-o", "csv", "-P", CPU, "-si", 3)
    next_line(reader)
    rig.out("dtop-launch", "-t", 1.8)
    assert "another set" in reader.stdout.read()
