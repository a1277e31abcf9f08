import os

import pytest

pytest.register_assert_rewrite("rig")

from rig import CPUS, Rig, controller_root


def pytest_configure(config):
    config.addinivalue_line("markers", "root: needs root")
    config.addinivalue_line("markers", "two_cpus: needs a second CPU")


def pytest_runtest_setup(item):
    if item.get_closest_marker("root") and os.geteuid() != 0:
        pytest.skip("needs root")
    if item.get_closest_marker("two_cpus") and len(CPUS) < 2:
        pytest.skip("needs two CPUs")


@pytest.fixture
def rig():
    with Rig() as made:
        yield made


@pytest.fixture
def running(rig):
    """A rig with calibrated burners."""
    rig.launch()
    rig.calibrate(0.3)
    return rig


@pytest.fixture
def cgroup(rig):
    """Makes a cgroup: top-level in a controller's tree, or below another."""

    def make(controller="cpu", parent=None):
        top = controller_root(controller)
        if not top:
            pytest.skip(f"needs a writable cgroup tree with the {controller} controller")
        return rig.cgroup(parent or top)

    return make
