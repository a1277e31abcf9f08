"""Under a real systemd, with the package installed."""

import pytest
from guest import AS_USER, CGROUPS, Guest
from rig import Rig, row


@pytest.fixture(scope="module")
def vm():
    with Rig() as rig:
        yield Guest(rig, 2, "-- systemd")


def burners(vm):
    return vm.run("cat /proc/[0-9]*/comm 2>/dev/null | grep -c dtop")[1]


@pytest.mark.parametrize("unit_file", [True, False], ids=["packaged-slice", "transient-slice"])
@pytest.mark.measures
def test_idle_slice_comes_from_systemd(vm, unit_file):
    if not unit_file:
        vm.out("mv /lib/systemd/system/dtop.slice /tmp; systemctl daemon-reload")
    status = vm.launch("-P 1")
    assert status["yielding"] == "idle systemd slice"
    assert vm.out(f"cd {CGROUPS}; cat dtop*/cpu.idle; ls -d dtop*").split() == ["1", "dtop.slice"]
    assert vm.trial("1000000 1000000 0").median("task") > 98

    vm.out(f"kill -9 {row(status, 1)['pid']}")
    vm.until("sleep 0.3; dtop-launch --status | grep -q running")
    assert vm.status()["yielding"] == "idle systemd slice"
    vm.out("dtop-launch --stop")
    vm.until(f"[ ! -e {CGROUPS}/dtop.slice ]")
    if not unit_file:
        vm.out("mv /tmp/dtop.slice /lib/systemd/system; systemctl daemon-reload")


@pytest.mark.parametrize("limit", ["CPUQuota=20%", "AllowedCPUs=1"])
def test_limited_scope_is_not_left(vm, limit):
    status = vm.launch("-P 1", f"systemd-run -q --scope -p {limit}")
    vm.out("dtop-launch --stop")
    assert "/run-" in status["cgroup"]


def test_ordinary_user_needs_no_service(vm):
    assert '"util"' in vm.out(f"{AS_USER} dtop -si 0.3 -o json")
    assert vm.out("ls /dev/shm") == ""


@pytest.mark.measures
def test_service_serves_users_and_goes_with_the_package(vm):
    assert vm.out("systemd-analyze verify --man=no /lib/systemd/system/dtop.*") == ""
    assert vm.run("systemctl is-enabled dtop")[1] == "disabled"
    vm.out("systemctl enable --now dtop")
    assert vm.status()["yielding"] == "idle systemd slice"
    assert row(vm.status(), 1)["state"] == "parked"
    assert row(vm.read("-si 0.3", AS_USER)[0], 1)["state"] != "none"
    vm.out("systemctl stop dtop; dtop-launch -d -t 60 -N mine -P 0")
    vm.out("mkdir /etc/dtop; echo 'cpus = 1;' >/etc/dtop/dtop.conf; systemctl start dtop")
    assert burners(vm) == "4"
    vm.out("dpkg --purge dtop")
    vm.until("! grep -qs '(dtop.*) [^Z]' /proc/[0-9]*/stat")
    assert vm.out("ls /dev/shm; find /etc/systemd -name 'dtop*'") == ""


def test_slice_that_cannot_be_idle_has_the_least_weight(rig):
    """As under systemd before 252, which ignores the unit file's line for that."""
    vm = Guest(rig, 2, "-- systemd")
    vm.out("sed -i /=idle/d /lib/systemd/system/dtop.slice; systemctl daemon-reload")
    assert vm.launch("-P 1")["yielding"] == "cgroup of least weight"
    assert vm.out(f"cat {CGROUPS}/dtop.slice/cpu.weight") == "1"
