"""Two sockets, each a NUMA node, with two cores of two threads."""

import pytest
from guest import Guest
from rig import Rig


@pytest.fixture(scope="module")
def vm():
    nodes = []
    for node in 0, 1:
        nodes += ["-object", f"memory-backend-ram,id=m{node},size=512M"]
        nodes += ["-numa", f"node,memdev=m{node},cpus={4 * node}-{4 * node + 3}"]
    with Rig() as rig:
        # The emulator shows threads as such only on an Intel CPU.
        machine = ["-smp", "sockets=2,cores=2,threads=2", "-cpu", "qemu64,vendor=GenuineIntel"]
        yield Guest(rig, 8, machine=machine + nodes)


@pytest.mark.parametrize(
    "level, groups",
    [("core", ["0-1", "2-3", "4-5", "6-7"]), ("socket", ["0-3", "4-7"]), ("node", ["0-3", "4-7"])],
)
@pytest.mark.measures
def test_load_shows_in_its_group(vm, level, groups):
    vm.out("taskset -c 6 load grid 2 1000000 1000000 0 >/dev/null &")
    rows = vm.read(f"--no-burn --by {level} -si 1")[0]["cpus"]
    assert [x["cpu_list"] for x in rows] == groups
    assert max(rows, key=lambda x: x["util"]) is rows[-1]
