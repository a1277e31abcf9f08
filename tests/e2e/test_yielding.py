"""Burners leave the workload its CPU, and stay right under cgroup limits."""

import os
import signal
import time
from pathlib import Path

import pytest
from rig import CPU, CPUS, HELPERS, NOBODY, Trial, finish, in_cgroup, pinned, refusal, row
from rig import set_quota

pytestmark = pytest.mark.root


def burner_share(trial):
    """What the burner took, whatever else ran on a noisy machine."""
    return 100 - trial.median("task")


@pytest.fixture
def siblings(rig, cgroup):
    """Burners of a user without rights in one plain cgroup; the prefix for a load in another."""
    with rig.burners():
        rig.calibrate(0.3)
    load_group = cgroup()
    own = in_cgroup(cgroup())
    rig.own = own
    assert rig.launch(prefix=own + NOBODY)["yielding"] == "backing off"
    rig.reader = NOBODY
    return in_cgroup(load_group)


@pytest.mark.parametrize("place", ["session", "cgroup", "nice"])
@pytest.mark.measures
def test_root_burners_leave_a_saturating_task_its_cpu(running, cgroup, place):
    prefix = {"session": ["setsid"], "cgroup": in_cgroup(cgroup()), "nice": ["nice", "-n19"]}[place]
    trial = running.trial(running.load(prefix=prefix), 0.3)
    assert burner_share(trial) < (2 if place == "nice" else 0.5)
    assert trial.kept > 95


@pytest.mark.measures
def test_task_that_yields_keeps_its_cpu(running):
    assert running.trial(running.load(20, 20, kind="yield"), 0.3).kept > 95


def test_autogroup_is_the_burners_own(rig):
    mine = Path("/proc/self/autogroup").read_text()
    status = rig.launch(prefix=NOBODY)
    if status["yielding"] == "backing off":
        pytest.skip("autogroups are not in effect here")
    assert Path(f"/proc/{row(status)['pid']}/autogroup").read_text().endswith("nice 19\n")
    assert Path("/proc/self/autogroup").read_text() == mine


@pytest.mark.parametrize("cpus", [[CPU], CPUS], ids=["one", "all"])
@pytest.mark.measures
def test_saturating_task_in_a_sibling_cgroup(rig, siblings, cpus):
    loads = [rig.load(prefix=siblings, cpu=cpu) for cpu in cpus]
    trial = rig.trial(loads[-1], 0.3)
    assert burner_share(trial) < 1
    assert trial.kept > 95 and trial.median("util") >= 98


@pytest.mark.parametrize("cpus", [[CPU], CPUS], ids=["one", "all"])
@pytest.mark.parametrize("phase_us", [100, 500, 2029, 3000])
@pytest.mark.measures
def test_bursty_task_in_a_sibling_cgroup(rig, siblings, cpus, phase_us):
    loads = [rig.load(4000, 2000, phase_us, prefix=siblings, cpu=cpu) for cpu in cpus]
    trial = rig.trial(loads[-1], 0.3)
    assert trial.kept > 0.95 * 50
    assert trial.error("task") < 3


@pytest.mark.parametrize("busy_us", [2, 20])
@pytest.mark.measures
def test_task_that_yields_in_a_sibling_cgroup(rig, siblings, busy_us):
    trial = rig.trial(rig.load(busy_us, busy_us, kind="yield", prefix=siblings), 0.3)
    assert trial.kept > 95 and trial.median("util") >= 98


@pytest.mark.two_cpus
@pytest.mark.measures
def test_stopped_burner_does_not_blind_the_others(rig, siblings):
    load = rig.load(prefix=siblings)
    time.sleep(0.2)
    os.kill(row(rig.status(NOBODY), CPUS[0])["pid"], signal.SIGSTOP)
    assert rig.trial(load, 0.3).kept > 95


@pytest.mark.two_cpus
@pytest.mark.measures
def test_busy_neighbour_costs_no_precision(running):
    running.load(cpu=CPUS[0])
    assert running.trial(running.load(7000, 2100), 1, 3).state == "ok"


@pytest.mark.measures
def test_backing_off_keeps_precision_in_the_own_group(rig, siblings):
    loads = [rig.load(7000, 3000, 900 * cpu, prefix=rig.own, cpu=cpu) for cpu in CPUS]
    assert rig.trial(loads[-1], 0.3).precise()


@pytest.mark.parametrize("nested", [False, True], ids=["own", "ancestor"])
@pytest.mark.measures
def test_quota_reads_coarse_and_is_never_left(rig, cgroup, nested):
    limited = cgroup()
    set_quota(limited, 20)
    home = cgroup(parent=limited) if nested else limited
    assert rig.launch(prefix=in_cgroup(home))["cgroup"] == str(home)
    assert "throttled" in refusal(rig.run("dtop-report", "-c", "--force"))
    trial = rig.trial(rig.load(70_000, 20_000), 1, 3)
    assert trial.state == "coarse"
    assert trial.error() < 2
    assert trial.rows[0]["score"] is None
    assert not rig.calibration.exists()


@pytest.mark.measures
def test_slight_quota_is_not_taken_for_load(rig, cgroup):
    limited = cgroup()
    rig.launch("--no-cgroup", "-P", CPU, prefix=in_cgroup(cgroup(parent=limited)))
    set_quota(limited, 97)
    assert "throttled" in refusal(rig.run("dtop-report", "-c", "-i", 0.5))
    rows = [row(x) for x in rig.read(0.5, 5, prefix=pinned(CPUS[0]))]
    assert {(entry["state"], entry["score"]) for entry in rows} == {("coarse", None)}
    assert abs(rows[-1]["task"]) < 1.5


@pytest.mark.measures
def test_frozen_burners_read_coarse(running, cgroup):
    freezer = cgroup("freezer")
    (freezer / "cgroup.procs").write_text(str(row(running.status())["pid"]))
    (freezer / "freezer.state").write_text("FROZEN")
    try:
        trial = running.trial(running.load(100_000, 40_000), 1, 3)
    finally:
        (freezer / "freezer.state").write_text("THAWED")
    assert trial.state == "coarse"
    assert trial.error() < 2


def test_given_cgroup_is_used_as_it_is_or_made_and_removed(rig, cgroup):
    given = cgroup()
    with rig.burners("--cgroup", given) as status:
        assert str(row(status)["pid"]) in (given / "cgroup.procs").read_text().split()
    assert (given / "cpu.idle").read_text() == "0\n"
    made = given.with_name(given.name + "-made")
    with rig.burners("--cgroup", made.name):
        assert (made / "cpu.idle").read_text() == "1\n"
    assert not made.exists()
    assert "cgroup" in refusal(rig.run("dtop-launch", "-t1", "--cgroup", "/no/such/place"))
    assert not rig.segment.exists()


@pytest.mark.two_cpus
@pytest.mark.measures
def test_cpu_that_leaves_the_cpuset_and_returns(rig, cgroup):
    group = cgroup("cpuset")
    both = f"{CPUS[0]},{CPU}"
    (group / "cpuset.mems").write_text("0")
    (group / "cpuset.cpus").write_text(both)
    rig.launch(prefix=in_cgroup(group))
    rig.calibrate(0.3)
    (group / "cpuset.cpus").write_text(str(CPUS[0]))
    time.sleep(0.2)
    load = rig.load(10_000, 3_000, cpu=CPUS[0])
    readings = rig.read(0.2, 5, prefix=pinned(CPU))[:5]
    assert {row(x)["state"] for x in readings} == {"none"}
    assert Trial(readings, finish(load), CPUS[0]).precise()
    (group / "cpuset.cpus").write_text(both)
    assert row(rig.read(0.2, 3)[2])["state"] == "ok"


@pytest.mark.two_cpus
@pytest.mark.measures
def test_real_time_task_keeps_what_it_has_alone_and_stop_is_prompt(running):
    if running.run("chrt", "-f", 1, "true").returncode:
        pytest.skip("real-time policies are not permitted here")
    real_time = ["timeout", "10", "chrt", "-f", "1"]
    trial = running.trial(running.load(prefix=real_time), 1, 5)
    assert trial.precise()
    running.stop()
    # Some kernels throttle such a task to 95% by themselves.
    alone = running.load(prefix=real_time)
    time.sleep(3)
    record = finish(alone)
    assert trial.kept > record.cpu((record.times[-1] - 2, record.times[-1])) - 2
    running.launch()
    running.load(prefix=real_time)
    time.sleep(0.2)
    start = time.monotonic()
    running.stop()
    assert time.monotonic() - start < 1.5


def test_refused_slice_falls_back_to_an_autogroup(rig):
    without = rig.launch("--no-cgroup")["yielding"]
    rig.stop()
    if without == "backing off":
        pytest.skip("autogroups are not in effect here")
    steps = 'mount -t tmpfs none /run && mkdir -p /run/systemd/system && exec "$@"'
    status = rig.launch(prefix=["unshare", "-m", "sh", "-c", steps, "sh"])
    assert status["yielding"] == without
    assert Path(f"/proc/{row(status)['pid']}/autogroup").read_text().endswith("nice 19\n")


@pytest.mark.two_cpus
def test_selftest_says_so_if_it_cannot_reach_the_cpu(running, cgroup):
    group = cgroup("cpuset")
    (group / "cpuset.mems").write_text("0")
    (group / "cpuset.cpus").write_text(str(CPUS[0]))
    result = running.run(*in_cgroup(group), "dtop-report", "--selftest")
    assert f"loads on CPU {CPU}" in refusal(result)


@pytest.mark.root
@pytest.mark.measures
def test_new_processes_do_not_wait_for_the_burner(rig):
    """A child preempts nobody, and its parent hands the CPU to the burner by waiting for it."""

    def seconds():
        start = time.monotonic()
        rig.out(*pinned(CPU), HELPERS / "crowd", "churn", 9, 3000)
        return time.monotonic() - start

    alone = seconds()
    rig.launch()
    assert seconds() < 2 * alone
