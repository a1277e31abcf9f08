"""Held-back burners where idle time goes by ticks: since Linux 7.2, or as here with nohz=0."""

import pytest
from guest import AS_USER, CGROUPS, Guest, inside
from rig import Rig, parse_lines, row

# Period, busy time and phase. The guest ticks every 4 ms.
LOADS = {
    "dodging-the-tick": "4000 2000 500",
    "catching-the-tick": "4000 2000 3000",
    "long-runs": "1300000 900000 0",
}


@pytest.fixture(scope="module")
def booted():
    with Rig() as rig:
        guest = Guest(rig, 2, "nohz=0")
        guest.out(f"mkdir {CGROUPS}/capped; echo 20000 100000 >{CGROUPS}/capped/cpu.max")
        yield guest


@pytest.fixture
def vm(booted):
    yield booted
    booted.run("dtop-launch --stop; rm -rf /root/.local")


def freeze(vm):
    vm.out(f"echo 1 >{vm.status()['cgroup']}/cgroup.freeze")


@pytest.mark.parametrize("load", LOADS)
@pytest.mark.measures
def test_frozen_burner(vm, load):
    vm.launch("-P 1")
    freeze(vm)
    trial = vm.trial(LOADS[load])
    assert {entry["state"] for entry in trial.rows} == {"coarse"}
    assert trial.error() < 5


@pytest.mark.parametrize("load", LOADS)
@pytest.mark.measures
def test_burners_and_reader_in_a_container_with_a_quota(vm, load):
    container = f"{inside('capped')} {AS_USER}"
    vm.launch("", container)
    trial = vm.trial(LOADS[load], reader=container)
    assert trial.state == "coarse"
    assert trial.error() < 6


@pytest.mark.measures
def test_burner_that_freezes_mid_run_costs_one_reading_at_most(vm):
    vm.launch("-P 1")
    vm.out("dtop-report -o json 1 5 >/tmp/log 2>/dev/null &")
    vm.until("[ -s /tmp/log ]")
    vm.out("sleep 0.3")
    freeze(vm)
    vm.out("sleep 4")  # Polling would be load.
    vm.until("grep -q summary /tmp/log")
    rows = [row(x, 1) for x in parse_lines(vm.out("cat /tmp/log"))[:5]]
    assert [entry["state"] for entry in rows[2:]] == ["coarse"] * 3
    assert all(entry["state"] == "none" or entry["util"] < 30 for entry in rows)


@pytest.mark.measures
def test_real_time_task_does_not_hold_up_the_reader(vm):
    vm.launch("-P 1")
    vm.out("echo -1 >/proc/sys/kernel/sched_rt_runtime_us")
    trial = vm.trial("1000000 1000000 0", "taskset -c 1 chrt -f 1")
    assert trial.state == "ok" and trial.error() < 2
    assert all(reading["elapsed"] < 1.3 for reading in trial.readings)


@pytest.mark.measures
@pytest.mark.parametrize("load", LOADS)
def test_no_burn(vm, load):
    vm.out(
        "echo 'no_burn = true;' >/tmp/dtop.conf; mkdir -p /tmp/x/dtop; mv /tmp/dtop.conf /tmp/x/dtop"
    )
    trial = vm.trial(LOADS[load], reader="env XDG_CONFIG_HOME=/tmp/x")
    assert trial.state == "coarse" and trial.error() < 5
