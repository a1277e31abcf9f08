"""The machine stands still: suspended, or stalled by its host."""

import statistics
import time

from guest import Guest
from rig import parse_lines, row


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


def test_stalls_that_the_kernel_is_not_told_of_read_as_steal(rig):
    vm = Guest(rig, 2, "clocksource=tsc tsc=reliable")
    vm.launch("-P 1")
    vm.out("taskset -c 0 dtop-report -o json 1 >/tmp/log 2>/dev/null &")
    vm.until("[ -s /tmp/log ]")
    for _ in range(50):
        vm.stall(0.03)
        time.sleep(0.07)
    rows = [row(x, 1) for x in parse_lines(vm.out("cat /tmp/log"))[-4:]]
    assert statistics.median(entry["steal"] for entry in rows) > 15
    assert statistics.median(entry["util"] for entry in rows) < 15
