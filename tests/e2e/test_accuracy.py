"""Readings against loads whose cost is known."""

import os
import signal
import statistics
import time

import pytest
from rig import CPU, CPUS, TICK_US, Trial, finish, next_line, parse_lines, pinned, row, window

pytestmark = pytest.mark.measures


def test_idle_reads_zero(running):
    readings = running.read(0.3, 5)
    assert all(reading["calibrated"] for reading in readings)
    assert abs(statistics.median(row(reading)["util"] for reading in readings)) < 1


def test_load_that_dodges_the_tick(running):
    trial = running.trial(running.load(TICK_US, TICK_US / 2, TICK_US / 8))
    assert trial.kept > 40
    assert trial.error() < 4 * max(1, 4000 / TICK_US)
    assert trial.error("task") < 2
    assert trial.median("tick") < 15


def test_saturated_cpu(running):
    trial = running.trial(running.load(), 0.3)
    assert trial.state == "ok"
    assert trial.median("util") >= 99
    assert trial.median("tick") > 90


def test_slow_bursts_on_both_bases(running):
    load = running.load(100_000, 25_000)
    by_score = running.read("--basis", "score", 0.3, 5)
    trial = running.trial(load, 0.3)
    assert trial.precise()
    assert trial.median("max_gap_us") == pytest.approx(25_000, rel=0.1)
    assert trial.median("tick") == pytest.approx(25, abs=6)
    assert statistics.median(row(x)["util"] for x in by_score) == pytest.approx(25, abs=8)
    at_rest = float(running.calibration.read_text().split("score = ")[-1].split(";")[0])
    entry = row(by_score[0])
    assert entry["util"] == pytest.approx(100 * (1 - entry["score"] / at_rest), abs=0.01)


def test_interrupt_work_shows_as_irq(running):
    slow = running.trial(running.load(1000, 0, kind="timer"), 0.2)
    fast = running.trial(running.load(100, 0, kind="timer"), 0.2)
    assert fast.median("irq") > 3 * slow.median("irq") > 0


def test_readers_at_different_intervals_agree(running):
    running.load(20_000, 6_000)
    plans = [(0.1, 50), (1, 5), (5, 1)]
    readers = [running.start("dtop-report", "-o", "json", *plan) for plan in plans]
    running.read(0.5, 2)
    utils = [row(parse_lines(reader.communicate()[0])[-1])["util"] for reader in readers]
    assert max(utils) - min(utils) < 0.5
    assert utils[0] == pytest.approx(30, abs=5)


def test_two_dtops_read_right_whichever_ends_first(rig):
    rig.out("dtop", "-c", "--force", "-i", 0.3)
    load = rig.load(20_000, 10_000)
    first = rig.start("dtop", "-o", "json", 0.2, 3)
    next_line(first)
    second = rig.out("dtop", "-o", "json", 0.2, 7)
    assert first.wait() == 0
    assert Trial(parse_lines(second)[3:7], finish(load)).precise()
    assert not rig.segment.exists()


def test_on_demand_first_reading(rig):
    with rig.burners():
        rig.calibrate(0.3)
    rig.launch("--on-demand")
    load = rig.load(10_000, 3_000)
    readings = [rig.read("-s", "-i", 0.1, prefix=pinned(CPUS[0]))[0] for _ in range(5)]
    trial = Trial(readings, finish(load))
    assert trial.precise()
    assert trial.median("max_gap_us") < 10_000


def test_interval_does_not_drift(running):
    readings = running.read("10ms", 200)[:-1]
    phases = [(x["time"] - readings[0]["time"] + 0.005) % 0.01 for x in readings]
    assert statistics.median(phases[-50:]) == pytest.approx(
        statistics.median(phases[:50]), abs=1e-3
    )


def test_stopped_reader_does_not_catch_up(running):
    load = running.load(10_000, 5_000)
    reader = running.start("dtop-report", "-o", "json", 0.1, 8)
    time.sleep(0.35)
    reader.send_signal(signal.SIGSTOP)
    time.sleep(1.04)
    reader.send_signal(signal.SIGCONT)
    readings = parse_lines(reader.communicate()[0])[:-1]
    longest = max(readings, key=lambda x: x["elapsed"])
    assert longest["elapsed"] > 1
    assert min(x["elapsed"] for x in readings) > 0.045
    assert row(longest)["util"] == pytest.approx(finish(load).cpu(window(longest)), abs=5)


def test_stopped_burner_reads_coarse(running):
    burner = row(running.status())["pid"]
    os.kill(burner, signal.SIGSTOP)
    trial = running.trial(running.load(TICK_US, TICK_US / 2, TICK_US / 8), 1, 3)
    assert trial.state == "coarse"
    assert trial.error("task") < 2
    assert trial.rows[0]["score"] is None and trial.rows[0]["perf"] is None
    assert row(running.read("--basis=score", "-s", "-i", 0.2)[0])["util"] is None
    assert row(running.read("1ms", 100)[-2])["state"] == "none"


def test_gap_percentiles(running):
    running.load(2000, 500)
    gaps = row(running.read("--gaps", "-s")[-1])["gaps"]
    assert gaps["count"] > 400
    assert 450 <= gaps["p99_us"] < 1500
    assert f"CPU {CPU}: gaps by length" in running.out("dtop-report", "--gaps", "-si", 0.1)


def test_selftest_passes_and_can_fail(running):
    start = time.monotonic()
    result = running.run("dtop", "--selftest", "-o", "json")
    assert time.monotonic() - start < 15
    *trials, verdict = parse_lines(result.stdout)
    assert result.returncode == 0 and verdict["trusted"]
    assert [trial["ok"] for trial in trials] == [True] * 7

    load = running.load(10_000, 3_000)
    running.out("dtop", "-c", "--force", "-i", 0.3)
    finish(load)
    result = running.run("dtop", "--selftest")
    assert result.returncode == 1 and "WRONG" in result.stdout
