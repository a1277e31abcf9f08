"""The machine stands still: suspended, or stalled by its host."""

import statistics
import time

import pytest
from guest import Guest
from rig import parse_lines, row


@pytest.mark.measures
def test_suspend_spoils_one_interval_and_no_later_one(rig):
    # No CPU may be offline: QEMU's firmware leaves those spinning, which starves the others.
    vm = Guest(rig, 2)
    vm.launch("-P 1")
    vm.out("taskset -c 0 dtop-report -o json 0.3 >/tmp/log 2>/dev/null &")
    vm.until("[ -s /tmp/log ]")
    vm.out("rtcwake -m mem -s 4; sleep 3")
    readings = parse_lines(vm.out("cat /tmp/log"))
    rows = [row(x, 1) for x in readings]
    assert [entry.get("reason") for entry in rows].count("the machine was suspended") == 1
    assert min(x["elapsed"] for x in readings) > 0.03
    assert abs(statistics.median(entry["util"] for entry in rows[-5:])) < 10
    assert vm.trial("100000 40000 0").error("task") < 4


@pytest.mark.measures
def test_stall_is_one_gap_in_one_reading(rig):
    vm = Guest(rig, 2)
    vm.launch("-P 1")
    vm.out("taskset -c 0 dtop-report -o json 0.5 >/tmp/log 2>/dev/null &")
    vm.until("[ -s /tmp/log ]")
    for _ in range(3):
        vm.stall(0.3)
        time.sleep(1.3)
    gaps = [row(x, 1)["max_gap_us"] or 0 for x in parse_lines(vm.out("cat /tmp/log"))]
    assert [gap < 400_000 for gap in gaps if gap > 150_000] == [True] * 3


def test_isolated_cpus_are_named_and_taken_on_request(rig):
    vm = Guest(rig, 2, "isolcpus=1")
    for command in "dtop-launch -t 0.1", "dtop -si 0.1":
        assert vm.out(command).count("isolated CPUs 1 are left out") == 1
    assert [entry["cpu"] for entry in vm.launch("-P all")["cpus"]] == [0, 1]
