"""The accounting on kernels that keep time in other ways. Emulated time is rough."""

import os
import statistics
from pathlib import Path

import pytest
from guest import AS_USER, CGROUPS, Guest, inside
from rig import Rig, of_type, row, share

TSC = "clocksource=tsc tsc=reliable"

# The kernel and its parameters. CONTRIBUTING.md says how to build the last.
KERNELS = {
    "real-time": ("rt", TSC),
    "nohz_full": ("rt", f"nohz_full=1 {TSC}"),
    "periodic-tick": ("cloud", f"nohz=0 {TSC}"),
    "hpet": ("cloud", "clocksource=hpet"),
    "irq-accounting": ("irq-accounting", TSC),
}


@pytest.fixture(scope="module", params=KERNELS)
def booted(request):
    kernel, parameters = KERNELS[request.param]
    if not Path(os.environ["DTOP_VM_IMAGES"], f"vmlinuz-{kernel}").exists():
        pytest.skip(f"no {kernel} kernel has been built")
    with Rig() as rig:
        guest = Guest(rig, 2, parameters, kernel)
        guest.out(f"mkdir {CGROUPS}/plain")
        yield guest


@pytest.fixture
def vm(booted):
    yield booted
    booted.run("dtop-launch --stop")


def calibrate(vm):
    """For each attempt: an emulated tick costs up to a fifth of the CPU, by the host's speed."""
    vm.out(" || ".join(["taskset -c 0 dtop-report -c -i 0.5 2>&1"] * 5))


@pytest.mark.parametrize("user", ["", AS_USER], ids=["root", "user"])
@pytest.mark.measures
def test_idle_is_precise(vm, user):
    vm.launch("-P 1", f"{inside('plain')} {user}")
    if not user:
        calibrate(vm)
    rows = [row(x, 1) for x in vm.read("0.5 5", f"{user} taskset -c 0")[:5]]
    assert [entry["state"] for entry in rows].count("ok") >= 4
    assert statistics.median(entry["tick"] for entry in rows) < 10
    assert user or abs(statistics.median(entry["util"] for entry in rows)) < 5


@pytest.mark.measures
def test_task(vm):
    vm.launch("-P 1")
    calibrate(vm)
    trial = vm.trial("100000 40000 0")
    assert trial.state == "ok" and trial.error("tick") < 10
    # With IRQ accounting, the load's clock leaves out the ticks that hit it in its 40%.
    for column in "util", "task":
        assert trial.kept - 5 < trial.median(column) < 40 + 5


@pytest.mark.measures
def test_kernel_work_is_load_and_not_steal(vm):
    def turns():
        speeds, rows = [], []
        for _ in range(5):
            speeds.append(float(vm.out("taskset -c 1 plain 0.3").split()[2]))
            rows.append(row(vm.read("-si 0.3", "taskset -c 0")[0], 1))
        figures = {key: statistics.median(x[key] for x in rows) for key in ("util", "steal")}
        return figures | {"speed": statistics.median(speeds)}

    vm.launch("-P 1 --on-demand")
    calibrate(vm)
    at_rest = turns()
    # A nohz_full CPU cannot be given packets to receive.
    refused = vm.run("ip link set lo up; echo 2 >/sys/class/net/lo/queues/rx-0/rps_cpus")[0]
    load = "long-irq 60 800 40300" if refused else "udp 60 600 20300"
    vm.out(f"taskset -c 0 kernel_load {load} 1 >/dev/null & echo $! >/tmp/pid")
    loaded = turns()
    vm.out("kill $(cat /tmp/pid)")
    truth = 100 * (1 - loaded["speed"] / at_rest["speed"])
    print(truth, loaded, at_rest)
    assert loaded["util"] > 3
    assert loaded["util"] == pytest.approx(truth, abs=12)
    assert loaded["steal"] - at_rest["steal"] < 5


@pytest.mark.measures
def test_task_and_timer_are_named(vm):
    if vm.run("ls /sys/kernel/btf/vmlinux")[0]:
        pytest.skip("this kernel has no BTF")
    vm.launch("-P 1")
    calibrate(vm)
    vm.out("taskset -c 1 load grid 25 40000 20000 0 >/dev/null & echo $! >/tmp/pid")
    lines = vm.read("--who --spikes 10ms 1 2", "taskset -c 0")
    vm.out("kill $(cat /tmp/pid)")
    assert share(lines[-1], name="load") == pytest.approx(48, abs=10)
    assert share(lines[-1], kind="irq", name="timer") > 0
    assert abs(share(lines[-1], name="unexplained")) < 5
    assert "load" in [cause["name"] for x in of_type(lines, "spike") for cause in x["causes"]]
