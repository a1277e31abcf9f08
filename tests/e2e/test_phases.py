"""--marks."""

import json
import os
import time

import pytest
from rig import fixed_work, of_type, parse_lines, refusal


def start(rig, *options):
    with open(rig.dir / "log", "w") as log:
        reader = rig.start("dtop-report", "--marks", "marks", "-o", "json", *options, stdout=log)
    while not (rig.dir / "log").read_text():
        assert reader.poll() is None, reader.stderr.read()
        time.sleep(0.01)
    return reader


def finish(rig, reader):
    reader.terminate()
    assert reader.wait(10) == 0
    return parse_lines((rig.dir / "log").read_text())


def mark(rig, text):
    (rig.dir / "marks").write_bytes(text)
    time.sleep(0.03)


@pytest.mark.measures
def test_phases_begin_at_their_marks_and_are_costed(running):
    reader = start(running, 0.5)
    work = " ".join(map(str, fixed_work(0.15)))
    steps = f"echo work >marks; {work}; echo rest >marks; sleep 0.2"
    running.out("sh", "-c", f"{steps}; {steps}; echo >marks; sleep 0.1")
    lines = finish(running, reader)
    phases = of_type(lines, "phase")
    assert [x["name"] for x in phases] == ["work", "rest"] * 2
    for work, rest in zip(phases[::2], phases[1::2]):
        assert work["cpu_s"] == pytest.approx(0.15, rel=0.1) and abs(rest["cpu_s"]) < 0.02
        assert rest["elapsed"] == pytest.approx(0.2, abs=0.03)
        assert rest["time"] == pytest.approx(work["time"] + work["elapsed"], abs=0.001)
        assert sum(x["cpu_s"] for x in work["who"]) == pytest.approx(work["cpu_s"], abs=1e-5)
    total = of_type(lines, "phase_total")[0]
    assert (total["name"], total["count"]) == ("work", 2)
    assert total["cpu_s"] == pytest.approx(phases[0]["cpu_s"] + phases[2]["cpu_s"], abs=1e-5)
    assert all(x["elapsed"] == pytest.approx(0.5, abs=0.1) for x in of_type(lines, "interval"))
    assert not (running.dir / "marks").exists()


def test_lines_as_people_write_them(running):
    reader = start(running, 0.1)
    for text in (
        b"\xef\xbb\xbf dos \r\n",
        b"unended",
        b"a\nb\n",
        b"x" * 300_000 + b"\n",
        b"\x1b\0\xff\n",
    ):
        mark(running, text)
    time.sleep(0.2)
    names = [x["name"] for x in of_type(finish(running, reader), "phase")]
    assert names == ["dos", "unended", "a", "b", "x" * 127, "???"]


@pytest.mark.parametrize("flood", ["yes", "cat /dev/zero"])
@pytest.mark.measures
def test_flood_does_not_stall_the_readings(running, flood):
    reader = start(running, 0.1)
    running.run("timeout", 1, "sh", "-c", f"exec {flood} >marks")
    lines = finish(running, reader)
    lengths = [x["elapsed"] for x in of_type(lines, "interval")]
    assert len(lengths) >= 10 and max(lengths) < 0.2 and len(lines) < 1100 * (len(lengths) + 1)


def test_only_a_fifo_that_dtop_made_is_removed(running):
    os.mkfifo(running.dir / "theirs")
    (running.dir / "file").write_text("kept")
    running.out("dtop", "--marks=theirs", "-si", 0.05)
    assert "no FIFO" in refusal(running.run("dtop", "--marks=file", "-si", 0.05))
    assert (running.dir / "theirs").is_fifo() and (running.dir / "file").read_text() == "kept"


def test_command_finds_the_fifo(running):
    script = 'cd /; echo one >"$DTOP_MARKS"; sleep 0.1; echo two >"$DTOP_MARKS"; sleep 0.1'
    lines = running.cost("--marks=marks", "-r2", "--", "sh", "-c", script)
    totals = of_type(lines, "phase_total")
    assert [(x["name"], x["count"]) for x in totals] == [("one", 2), ("two", 2)]
    assert all(x["elapsed"] >= 0.15 for x in totals)


def test_recording_and_trace_have_the_phases(running):
    reader = start(running, "--record=run", 0.1)
    for name in b"one\n", b"two\n":
        mark(running, name)
        time.sleep(0.15)
    lines = finish(running, reader)
    assert (
        running.read("--replay=run") == lines and of_type(lines, "interval")[-1]["phase"] == "two"
    )
    for source in "run", "log":
        events = json.loads(running.out("dtop", "--replay", source, "-o", "trace"))["traceEvents"]
        assert [x["name"] for x in events if x["ph"] == "X"] == ["one", "two"]
        times = [x["ts"] for x in events if "ts" in x]
        assert max(times) - min(times) < 5e6
    assert "phase two: " in running.out("dtop", "--replay=run", "-b")
