"""cgroup v2 on a stock kernel. Emulated time is rough, so margins are wide."""

import pytest
from guest import AS_USER, CGROUPS, Guest, inside
from rig import Rig, row


@pytest.fixture(scope="module")
def booted():
    with Rig() as rig:
        yield Guest(rig, 2)


@pytest.fixture
def vm(booted):
    booted.out(f"mkdir -p {CGROUPS}/a/inner {CGROUPS}/b")
    yield booted
    booted.run("dtop-launch --stop; rm -rf /root/.local /tmp/user")
    booted.until(f"cd {CGROUPS}; rmdir a/inner a b; [ ! -e a ] && [ ! -e b ]")
    assert booted.out(f"ls /dev/shm; find {CGROUPS} -mindepth 1 -type d") == ""


@pytest.mark.measures
def test_idle_cgroup_yields_to_another_cgroup(vm):
    status = vm.launch("-P 1")
    assert vm.out(f"cat {status['cgroup']}/cpu.idle") == "1"
    trial = vm.trial("1000000 1000000 0", inside("b"))
    assert trial.median("task") > 98


@pytest.mark.measures
def test_unprivileged_burners_back_off_from_a_saturating_sibling(vm):
    assert vm.launch("-P 1", f"{inside('a')} {AS_USER}")["yielding"] == "backing off"
    trial = vm.trial("1000000 1000000 0", inside("b"), AS_USER)
    assert trial.median("task") > 95


@pytest.mark.measures
def test_unprivileged_burners_back_off_from_a_bursty_sibling(vm):
    vm.launch("-P 1", f"{inside('a')} {AS_USER}")
    trial = vm.trial("40000 20000 500", inside("b"), AS_USER)
    assert trial.kept > 45
    assert trial.error("task") < 4


@pytest.mark.measures
def test_ancestors_quota(vm):
    vm.out(f"echo 20000 100000 >{CGROUPS}/a/cpu.max")
    assert vm.launch("-P 1", inside("a/inner"))["cgroup"] == f"{CGROUPS}/a/inner"
    trial = vm.trial("70000 20000 0")
    assert trial.state == "coarse" and trial.rows[0]["score"] is None
    assert trial.error("task") < 4
    assert "throttled" in vm.run("dtop -c --force")[1]


@pytest.mark.measures
def test_frozen_burners(vm):
    group = vm.launch("-P 1")["cgroup"]
    vm.out(f"echo 1 >{group}/cgroup.freeze")
    trial = vm.trial("100000 40000 0")
    assert trial.state == "coarse"
    assert trial.error() < 4


def test_cpuset_is_kept(vm):
    vm.out(f"echo 1 >{CGROUPS}/a/cpuset.cpus")
    assert "outside this cpuset" in vm.run(f"{inside('a')} dtop-launch -t 1 -P 0")[1]
    status = vm.launch("", inside("a"))
    assert status["cgroup"] == f"{CGROUPS}/a" and [x["cpu"] for x in status["cpus"]] == [1]


@pytest.mark.measures
def test_container_view_of_the_tree(vm):
    box = f"{inside('a')} unshare -Cm sh -c 'umount {CGROUPS}; mount -t cgroup2 none {CGROUPS}"
    assert vm.launch("", box + '; exec "$@"\' sh')["yielding"] == "backing off"
    assert row(vm.read("-si 0.2")[0], 1)["state"] != "none"


@pytest.mark.measures
def test_clock_step(vm):
    vm.launch("-P 1")
    vm.out("(sleep 1.5; date -s '+1 hour'; sleep 0.5; date -s '-2 hours') >/dev/null &")
    readings = vm.read("0.5 6")[:-1]
    assert max(x["time"] for x in readings) - min(x["time"] for x in readings) > 3000
    assert all(0.24 < x["elapsed"] < 1 and -5 < x["all"]["task"] < 60 for x in readings)


@pytest.mark.measures
def test_quota_that_a_workload_shares(vm):
    vm.out(f"echo 60000 100000 >{CGROUPS}/a/cpu.max")
    vm.launch("", inside("a/inner"))
    trial = vm.trial("100000 40000 0", inside("a/inner"))
    assert trial.state == "coarse" and trial.kept > 37 and trial.error() < 4


@pytest.mark.measures
def test_names_by_cgroup(vm):
    vm.launch()
    vm.out(f"mkdir -p {CGROUPS}/outer/inner")
    vm.out(f"{inside('outer/inner')} load grid 25 40000 30000 0 >/dev/null & echo $! >/tmp/pid")
    tops = [vm.read("--who-by cgroup -si 1", user)[0]["who"][0] for user in ("", AS_USER)]
    vm.out("kill $(cat /tmp/pid)")
    vm.until(f"rmdir {CGROUPS}/outer/inner {CGROUPS}/outer")
    assert [x["name"] for x in tops] == ["/outer/inner"] * 2
