"""--record and --replay."""

import json
import os
import signal
import time

import pytest
from rig import CPU, NOBODY, ROOT, next_line, parse_lines, private_kib, refusal, row, wait_for

RECORDING = ROOT / "tests/fixtures/recording-v1.jsonl"
OLD_OUTPUT = ROOT / "tests/fixtures/output-1.0.1.jsonl"


def replay(rig, *options, text=None):
    source = ["--replay", RECORDING] if text is None else ["--replay", "-"]
    return rig.run("dtop-report", *source, *options, **({} if text is None else {"input": text}))


def readings_of(result):
    assert result.returncode == 0, result.stderr
    return parse_lines(result.stdout)


def made_up(utils, elapsed=1.0):
    """Lines of -o json for CPU 0. None is an interval without a reading."""
    lines = []
    for index, util in enumerate(utils):
        figures = {"util": util, "task": util, "irq": 0, "steal": 0, "max_gap_us": util}
        entry = {"cpu": 0, "state": "none"} if util is None else {"cpu": 0, "state": "ok"} | figures
        reading = {"type": "interval", "time": 1e9 + index, "elapsed": elapsed}
        lines.append(json.dumps(reading | {"all": entry, "cpus": [entry]}) + "\n")
    return "".join(lines)


@pytest.mark.parametrize(
    "options",
    ["", "--gaps", "-m1", "-o json --gaps", "-o csv", "-o prometheus", "-o trace", "-o classic"],
)
def test_replay_is_the_run_to_the_byte(running, options):
    running.load(7000, 2000)
    live = running.start("dtop-report", "--record", "run", *options.split(), 0.06, 6)
    first = next_line(live)
    os.kill(row(running.status())["pid"], signal.SIGKILL)
    shown = first + live.stdout.read()
    assert live.wait() == 0
    running.stop()
    user = NOBODY if os.geteuid() == 0 else []
    result = running.run(*user, "dtop", "--replay", "run", *options.split())
    assert (result.stdout, result.stderr) == (shown, "")
    assert not running.segment.exists()


def test_first_line_describes_the_run(running):
    running.out("dtop-report", "--record", "run", "-P", CPU, "-si", 0.05)
    run, reading, summary = parse_lines((running.dir / "run").read_text())
    assert (run["type"], run["version"], run["interval"]) == ("run", 1, 0.05)
    assert (run["host"], run["kernel"]) == os.uname()[1:3]
    assert row(run)["score"] > 0 and row(run)["core"] >= 0
    assert (reading["type"], summary["type"]) == ("interval", "summary")


def test_trace_keeps_the_monotonic_clock(running):
    before = time.monotonic()
    events = json.loads(running.out("dtop-report", "-o", "trace", "-P", CPU, 0.1, 3))["traceEvents"]
    stamps = [event["ts"] / 1e6 for event in events[1:]]
    assert before < stamps[0] < stamps[1] < stamps[2] < time.monotonic() - 0.04


def test_stretch_and_longer_interval(rig):
    text = made_up([10, 20, 30, None, 50, 70, 90])
    chosen = readings_of(replay(rig, "-o", "json", "--from", 1, "--to", "3s", text=text))
    assert [x["all"]["util"] for x in chosen] == [20, 30, 25]
    *groups, summary = readings_of(replay(rig, "-o", "json", "-i", 2, text=text))
    assert [(x["elapsed"], x["all"]["util"]) for x in groups] == [
        (2, 15),
        (2, 30),
        (2, 60),
        (1, 90),
    ]
    assert [x["all"]["max_gap_us"] for x in groups] == [20, 30, 70, 90]
    assert (summary["elapsed"], summary["all"]["util"]) == (7, 45)
    assert "only be longer" in refusal(replay(rig, "-i", 0.5, text=text))
    assert "no readings between" in refusal(replay(rig, "--from", "1h", text=text))


def test_uneven_readings_regroup_evenly(rig):
    for elapsed in 0.1004, 0.0996:
        groups = readings_of(replay(rig, "-o", "json", "-i", 1, text=made_up([5] * 50, elapsed)))
        assert [round(x["elapsed"], 1) for x in groups] == [1] * 5 + [5]


def test_interval_that_changed_in_the_view_regroups(rig):
    text = made_up([5] * 2) + made_up([5] * 20, 0.1)
    groups = readings_of(replay(rig, "-o", "json", "-i", 1, text=text))
    assert [x["elapsed"] for x in groups] == [1, 1, 1, 1, 4]


def test_cpus_and_basis(rig):
    whole = readings_of(replay(rig, "-o", "json"))
    for reading, part in zip(whole, readings_of(replay(rig, "-o", "json", "-P", 1)), strict=True):
        assert part["cpus"] == [row(reading, 1)] and part["all"]["util"] == row(reading, 1)["util"]
    by_score = readings_of(replay(rig, "-o", "json", "--basis", "score", "-s"))[0]
    assert row(by_score, 0)["util"] == pytest.approx(100 - row(whole[0], 0)["perf"])
    assert "has CPUs 0-1" in refusal(replay(rig, "-P", 5))


def test_gaps_of_a_part_add_up_to_the_whole(rig):
    def count(*options):
        return row(readings_of(replay(rig, "-o", "json", "--gaps", *options))[-1], 1)["gaps"][
            "count"
        ]

    assert count("--to", 0.4) + count("--from", 0.4, "-i", 0.4) == count()
    assert "no gap histograms" in refusal(replay(rig, "--gaps", text=OLD_OUTPUT.read_text()))


def test_part_of_a_recording_can_be_recorded(rig):
    part = replay(rig, "--from", 0.2, "-P", 1, "--gaps", "--record", "part").stdout
    assert rig.run("dtop", "--replay", "part", "--gaps").stdout == part != ""


@pytest.mark.parametrize("how", ["killed", "full disk"])
def test_cut_recording_replays_and_says_so(running, how):
    path = running.dir / "run"
    limit = ["prlimit", "--fsize=5000"] if how == "full disk" else []
    reader = running.start(*limit, "dtop-report", "-o", "json", "--record", path, 0.02)
    if how == "killed":
        assert wait_for(lambda: path.exists() and path.stat().st_size > 5000)
        reader.kill()
    else:
        assert reader.wait() == 1 and "cannot write" in reader.stderr.read()
    shown = [x for x in parse_lines(reader.stdout.read()) if x["type"] == "interval"]
    result = running.run("dtop", "--replay", path, "-o", "json")
    assert readings_of(result)[: len(shown)] == shown != []
    whole_lines = path.read_text().count("\n")
    assert f"cut short; replayed it to line {whole_lines}," in result.stderr


@pytest.mark.parametrize(
    "change, cause",
    [
        (
            lambda text: text.replace('"version":1', '"version":2'),
            ":1: recording format 2 is newer",
        ),
        (lambda text: text.replace('"elapsed"', '"elapsed', 1), ":2: not one whole JSON object"),
        (lambda text: text.replace('"elapsed":0', '"elapsed":-1', 1), ":2: 'elapsed' is not a"),
        (lambda text: text.replace('"cpu":1,"state"', '"cpu":2,"state"', 1), ":2: it lacks CPU 1"),
        (lambda text: text.replace('"util":', '"utl":', 2), ":2: CPU 0: 'util' is missing"),
        (lambda text: text.replace('"set":"', '"set":"\\"', 1), ":1: '\"default' is not a name"),
        (lambda text: text + text, ":7: a second recording"),
        (lambda text: text + "x" * (17 << 20), ":7: the line is longer than the limit of 16 MiB"),
        (lambda text: "time,cpu\n", ":1: not one whole JSON object"),
        (lambda text: "\x1f\udc8b\x08", ":1: it is compressed"),
        (lambda text: "", " holds no readings"),
    ],
)
def test_damage_gets_file_line_and_cause(rig, change, cause):
    (rig.dir / "run").write_text(change(RECORDING.read_text()), errors="surrogateescape")
    assert f"run{cause}" in refusal(rig.run("dtop", "--replay", "run"))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("\n", '\n{"type":"of a later release"}\n'),
        lambda text: "".join(json.dumps(x, sort_keys=True) + "\n" for x in parse_lines(text)),
    ],
)
def test_recording_as_people_save_it(rig, change):
    result = replay(rig, "--gaps", text=change(RECORDING.read_text()))
    assert (result.stdout, result.stderr) == (replay(rig, "--gaps").stdout, "")


def test_appended_outputs_get_one_summary(rig):
    *readings, summary = readings_of(replay(rig, "-o", "json", text=OLD_OUTPUT.read_text() * 2))
    assert summary["elapsed"] == pytest.approx(sum(x["elapsed"] for x in readings))


def test_recorded_text_stays_text(rig):
    text = made_up([None]).replace('"none"', '"none", "reason": "=a,\\"\\u001b[2J\\n"')
    assert replay(rig, "-o", "csv", text=text).stdout.splitlines()[1].endswith(",?a????2J?")


def test_memory_does_not_grow_with_the_recording(rig):
    if os.environ.get("DTOP_SANITIZED"):
        pytest.skip("ASan holds on to freed memory")
    (rig.dir / "run").write_text(made_up([5] * 100_000))
    reader = rig.start("dtop", "--replay", "run", "-o", "json")
    sizes = []
    for _ in range(2):
        assert all(next_line(reader) for _ in range(40_000))
        sizes.append(private_kib(reader.pid))
    assert sizes[1] - sizes[0] < 100
