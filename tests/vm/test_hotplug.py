"""Eight CPUs that come and go."""

import pytest
from guest import Guest
from rig import Rig, parse_lines, row


@pytest.fixture(scope="module")
def booted():
    with Rig() as rig:
        yield Guest(rig, 8)


def switch(vm, online, *cpus):
    for cpu in cpus:
        vm.out(f"echo {online} >/sys/devices/system/cpu/cpu{cpu}/online")


@pytest.fixture
def vm(booted):
    yield booted
    booted.run("dtop-launch --stop")
    switch(booted, 1, *range(1, 8))


@pytest.mark.measures
def test_eight_cpus(vm):
    vm.launch()
    vm.out("taskset -c 5 load grid 5 1000000 1000000 0 >/dev/null &")
    reading = vm.read("-si 1")[0]
    assert [x["cpu"] for x in reading["cpus"] if x["state"] != "none"] == list(range(8))
    assert max(reading["cpus"], key=lambda x: x["task"])["cpu"] == 5


@pytest.mark.measures
def test_sparse_ids(vm):
    switch(vm, 0, 1, 2, 3, 5, 6)
    assert "offline" in vm.run("dtop-launch -t 1 -P 5")[1]
    vm.launch()
    assert [x["cpu"] for x in vm.read("-si 0.3")[0]["cpus"] if x["util"] is not None] == [0, 4, 7]


@pytest.mark.measures
def test_cpu_goes_offline_and_returns(vm):
    burner = row(vm.launch("-P 6,7"), 7)["pid"]
    vm.out("dtop-report -o json 0.3 >/tmp/log 2>/dev/null &")
    vm.until("[ -s /tmp/log ]")
    switch(vm, 0, 7)
    vm.until("tail -1 /tmp/log | grep -q offline && dtop-launch --status | grep -q displaced")
    switch(vm, 1, 7)
    vm.until("! tail -1 /tmp/log | grep -q none")
    readings = parse_lines(vm.out("cat /tmp/log"))
    states = "".join("-" if row(x, 7)["state"] == "none" else "+" for x in readings)
    assert "-" in states and "+" not in states.strip("+")
    # Before Linux 6.2, hotplug unpins every task in a cpuset, so this burner may stray briefly too.
    assert "offline" not in str([row(x, 6) for x in readings])
    assert row(readings[-1], 6)["state"] != "none"
    assert vm.out(f"cut -d' ' -f39 /proc/{burner}/stat") == "7"
