import os
import time

import pytest
from _pytest.runner import runtestprotocol

pytest.register_assert_rewrite("rig")

from rig import CPUS, Rig, controller_root

# Before each attempt. A host's noisy spell outlasts attempts that follow one another at once.
PAUSES_S = [0, 3, 20, 60]
retried = []


def pytest_configure(config):
    config.addinivalue_line("markers", "root: needs root")
    config.addinivalue_line("markers", "two_cpus: needs a second CPU")
    config.addinivalue_line("markers", "measures: compares timings, which other work can spoil")


def pytest_collection_modifyitems(config, items):
    """Sanitizers change timings, and their runs are never retried."""
    if os.environ.get("DTOP_SANITIZED"):
        config.hook.pytest_deselected(items=[x for x in items if x.get_closest_marker("measures")])
        items[:] = [item for item in items if not item.get_closest_marker("measures")]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(call):
    report = (yield).get_result()
    report.missed = call.when == "call" and report.failed and call.excinfo.type is AssertionError


def pytest_runtest_protocol(item, nextitem):
    """Tries a test that measures again, if nothing but one of its assertions failed."""
    if not item.get_closest_marker("measures"):
        return None
    for pause_s in PAUSES_S:
        time.sleep(pause_s)
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
        failures = [report for report in reports if report.failed]
        if pause_s == PAUSES_S[-1] or not failures or not all(x.missed for x in failures):
            break
        retried.append(item.nodeid)
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    return True


def pytest_terminal_summary(terminalreporter):
    for name in retried:
        terminalreporter.write_line(f"RETRIED {name}")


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
