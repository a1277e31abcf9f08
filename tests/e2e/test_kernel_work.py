"""Interrupt and softirq work, against what a plain lowest-priority loop loses to it."""

import statistics
from pathlib import Path

import pytest
from rig import CPU, CPUS, NOBODY, finish, in_cgroup, pinned, refusal, row

pytestmark = [pytest.mark.root, pytest.mark.two_cpus, pytest.mark.measures]

# Kind, operations in a period, and the period in microseconds.
LOADS = {
    "udp-flood": ("udp", 1000, 0),
    "udp-long-bursts": ("udp", 500, 7000),
    "udp-short-bursts": ("udp", 20, 450),
    "timer-storm": ("timers", 500, 20_300),
    "long-interrupts": ("long-irq", 5000, 20_300),
    "wake-ups": ("wake", 1, 53),
}


def turns(rig, count=7):
    """Medians of the plain loop's speed and of dtop's figures. Needs on-demand burners."""
    speeds, rows = [], []
    for _ in range(count):
        speeds.append(rig.loop_speed(0.15))
        rows.append(row(rig.read("-si", 0.15, prefix=rig.reader + pinned(CPUS[0]))[0]))
    rows = [entry for entry in rows if entry["state"] == "ok"]
    assert len(rows) >= count - 1
    figures = {key: statistics.median(x[key] for x in rows) for key in ("util", "perf", "steal")}
    return figures | {"speed": statistics.median(speeds)}


def check(rig, load, margin):
    at_rest = turns(rig, 3)
    rig.kernel_load(*LOADS[load])
    loaded = turns(rig)
    truth = 100 * (1 - loaded["speed"] / at_rest["speed"])
    assert truth > 3
    assert loaded["util"] == pytest.approx(truth, abs=margin + truth / 10)
    assert loaded["steal"] - at_rest["steal"] < 3
    lost_work = 100 * (1 - loaded["perf"] / at_rest["perf"])
    assert loaded["util"] == pytest.approx(lost_work, abs=margin + 7)


@pytest.mark.parametrize("load", LOADS)
def test_reading_matches_the_plain_loop_and_the_lost_work(rig, load):
    rig.launch("--on-demand", "-P", CPU)
    rig.calibrate(0.5, pinned(CPUS[0]))
    check(rig, load, 2)


def test_flood_beside_burners_without_root(rig, cgroup):
    with rig.burners("-P", CPU):
        rig.calibrate(0.5, pinned(CPUS[0]))
    rig.launch("--on-demand", "-P", CPU, prefix=in_cgroup(cgroup()) + NOBODY)
    rig.reader = NOBODY
    check(rig, "udp-long-bursts", 2)


@pytest.mark.parametrize("user", [[], NOBODY], ids=["root", "nobody"])
def test_idle_burner_reads_no_file_at_every_tick(rig, cgroup, user):
    status = rig.launch("-P", CPU, prefix=in_cgroup(cgroup()) + user)

    def reads():
        return int(Path(f"/proc/{row(status)['pid']}/io").read_text().split()[5])

    gains = []
    for _ in range(5):
        before = reads()
        rig.run("sleep", 0.4)
        gains.append((reads() - before) / 0.4)
    assert min(gains) < 90


def test_steady_task_is_refused_and_the_other_cpus_are_stored(rig):
    rig.launch()
    rig.load(10_000, 250)
    for _ in range(5):
        message = refusal(rig.run(*pinned(CPU), "dtop-report", "-c", "-i", 0.5))
        assert f"CPU {CPU} is" in message and "--force" in message
        if rig.calibration.exists():
            break
    stored = rig.calibration.read_text()
    assert f"cpu = {CPUS[0]};" in stored and f"cpu = {CPU};" not in stored


def test_steady_interrupts_are_refused(rig):
    rig.launch("-P", CPU)
    rig.kernel_load("udp", 10, 1000)
    assert "--force" in refusal(rig.run(*pinned(CPUS[0]), "dtop-report", "-c", "-i", 0.5))
    assert not rig.calibration.exists()


def test_load_too_slight_to_refuse_stays_out_of_the_floor(rig):
    rig.launch("-P", CPU)

    def floor():
        rig.calibrate(0.5, pinned(CPUS[0]))
        return 100 - float(rig.calibration.read_text().split("free_pct = ")[1].split(";")[0])

    rises = []
    for _ in range(3):
        at_rest = floor()
        load = rig.load(20_000, 100)
        rises.append(floor() - at_rest)
        finish(load)
    assert statistics.median(rises) < 0.3
