"""--spikes and --max-gap."""

import json
import signal
import time

import pytest
from rig import CPU, CPUS, HELPERS, NOBODY, match_pulses, of_type, parse_lines
from rig import pinned, refusal


def follow(rig, *options, user=()):
    words = [*pinned(CPUS[0]), *user, "dtop-report", "-P", CPU, "-o", "json", *options]
    with open(rig.dir / f"log{len(list(rig.dir.glob('log*')))}", "w") as log:
        reader = rig.start(*words, stdout=log)
    path = rig.dir / log.name
    while "interval" not in path.read_text():
        assert reader.poll() is None
        time.sleep(0.01)

    def finish():
        reader.terminate()
        assert reader.wait() == 0
        return parse_lines(path.read_text())

    return reader, finish


@pytest.mark.root
@pytest.mark.two_cpus
@pytest.mark.measures
def test_every_reader_logs_each_burst_and_root_names_it(running):
    readers = [follow(running, "--spikes", "100us", 0.2, user=user)[1] for user in ([], NOBODY)]
    pulses = running.out(*pinned(CPU), HELPERS / "crowd", "pulses", 1, 7)
    for finish, name in zip(readers, ["crowd", "a task"]):
        spikes = of_type(finish(), "spike")
        assert min(x["length_us"] for x in spikes) >= 100
        assert all(abs(sum(c["us"] for c in x["causes"]) - x["length_us"]) < 1.1 for x in spikes)
        matches = match_pulses(pulses, spikes)
        right = [x for x in matches if x.name == name and x.error_us < 200]
        assert len(right) > 0.9 * len(matches) > 50


@pytest.mark.measures
def test_reader_that_falls_behind_says_how_many_it_missed(running):
    reader, finish = follow(running, "--spikes", "300us", 0.2)
    reader.send_signal(signal.SIGSTOP)
    running.out(*pinned(CPU), HELPERS / "load", "grid", 1, 1000, 500, 0)
    reader.send_signal(signal.SIGCONT)
    lines = finish()
    missed = sum(x["spikes"] for x in of_type(lines, "missed"))
    assert missed > 500 and missed + len(of_type(lines, "spike")) == pytest.approx(1000, rel=0.1)


@pytest.mark.parametrize("form", ["text", "json", "trace"])
def test_replay_has_the_same_spikes(running, form):
    running.load(20_000, 2000)
    live = running.out("dtop-report", "--spikes=1ms", "--record=run", "-o", form, 0.1, 3)
    assert running.out("dtop-report", "--replay=run", "-o", form) == live
    if form == "trace":
        slices = [x for x in json.loads(live)["traceEvents"] if x["ph"] == "X"]
        assert {"load", "a task"} & {x["name"] for x in slices} and slices[0]["dur"] >= 1000
    assert ("spike on CPU" in live) == (form == "text")
    assert not of_type(running.read("--replay=run", "--spikes=10s"), "spike")
    assert "that short" in refusal(running.run("dtop", "--replay=run", "--spikes=10us"))


def test_max_gap_sets_the_exit_status(running):
    running.load(50_000, 20_000)
    assert "was interrupted for" in refusal(running.run("dtop", "--max-gap=500us", 0.2, 2), 3)
    assert running.run("dtop", "--max-gap=1h", "--record=run", 0.2, 2).returncode in (0, 4)
    assert running.run("dtop", "--max-gap=500us", "--replay=run").returncode == 3


@pytest.mark.measures
def test_max_gap_passes_a_quiet_cpu_and_cannot_tell_without_a_burner(running):
    assert running.run("dtop", "--max-gap=1s", 0.1, 2).returncode == 0
    running.out("dtop", "--no-burn", "--record=run", 0.1, 2)
    assert "cannot tell" in refusal(running.run("dtop", "--max-gap=1s", "--replay=run"), 4)
    assert "--no-burn" in refusal(running.run("dtop", "--max-gap=1s", "--no-burn"), 2)


def test_max_gap_covers_the_time_after_the_last_reading(running):
    reader = running.start("dtop", "-P", CPU, "--max-gap=1ms", "-o", "json", 60)
    time.sleep(0.5)
    running.out(*pinned(CPU), HELPERS / "load", "fixed", 9, 1, 50_000, 0)
    reader.terminate()
    assert reader.wait() == 3
