"""Bad options, and settings and calibration files."""

import os
import re

import pytest
from rig import CPU, CPUS, NOBODY, finish, next_line, parse_lines, refusal, row


@pytest.mark.parametrize(
    "words, cause",
    [
        ("dtop -i 0", "out of range"),
        ("dtop -i nan", "not a duration"),
        ("dtop -i 1x", "not a duration"),
        ("dtop -i", "needs a value"),
        ("dtop -m 7", "not one of 0|1"),
        ("dtop -P 9999", "no such CPU"),
        ("dtop-launch -N ../x", "not a name"),
        ("dtop --nope", "unknown"),
        ("dtop 1 2 3", "unexpected argument '3'"),
        ("dtop ls", "put '--' before a command"),
        ("dtop --", "no command"),
        ("dtop --no-burn -i 10ms", "50ms or more"),
        ("dtop --no-burn --basis score", "no score"),
        ("dtop --no-burn -c", "does not go with"),
        ("dtop --from 1", "needs --replay"),
        ("dtop --replay x --from 2 --to 1", "later than"),
        ("dtop --replay x --out ./x", "same file"),
        ("dtop --record x --out x", "same file"),
        ("dtop --record x -- true", "does not go with"),
        ("dtop -r 3", "needs a command"),
        ("dtop -c -- true", "does not go with"),
        ("dtop -o classic -- true", "text, json"),
        ("dtop --compare -- true", "two commands"),
        ("dtop-launch --status --stop", "does not go with"),
        ("dtop -N a\x1bb", "'a?b'"),
    ],
)
def test_misuse(rig, words, cause):
    assert cause in refusal(rig.run(*words.split()), 2)
    assert not rig.segment.exists() and not rig.calibration.exists()


def test_no_burners_and_no_such_cpu(rig):
    kept = rig.dir / "kept"
    kept.write_text("old")
    assert "no burners" in refusal(rig.run("dtop-report", "--out", kept))
    assert "no burners" in refusal(rig.run("dtop-launch", "--status", "-o", "json"))
    assert "CPU 8191" in refusal(rig.run("dtop", "-P", 8191, "--out", kept))
    assert kept.read_text() == "old"


@pytest.mark.parametrize("option", ["--config", "--calibration"])
@pytest.mark.parametrize("kind", ["directory", "FIFO", "too large", "UTF-16"])
@pytest.mark.parametrize("included", [False, True])
def test_unreadable_files_are_refused_at_once(rig, option, kind, included):
    path = rig.dir / "odd"
    {
        "directory": path.mkdir,
        "FIFO": lambda: os.mkfifo(path),
        "too large": lambda: path.write_text("#" * (4 << 20) + "\n"),
        "UTF-16": lambda: path.write_text("mode = 1;", "utf-16"),
    }[kind]()
    if included:
        path = rig.dir / "outer"
        path.write_text('@include "odd"\n')
    assert kind in refusal(rig.run("dtop", "-s", option, path, timeout=5))


@pytest.mark.parametrize("option", ["--config", "--calibration"])
@pytest.mark.parametrize(
    "text, cause",
    [
        ("".join(f"key{n} = 1\n" for n in range(200_000)), "keys in one group"),
        ("".join(f"k{n}={{}};" for n in range(380_000)), "keys in one group"),
        ('cpus = "' + "0-8191," * 590_000 + '";', "KiB"),
        ("cpus = " + '"0-8191,"' * 450_000, "KiB"),
        ("cpus = [" + "0," * 2_000_000 + "0];", "list is longer"),
        ("a = (" + ("[" + "0," * 8000 + "0],") * 250 + "0);", "values"),
        ("a = " + "(" * 2_000_000, "nested"),
    ],
    ids=["keys", "groups", "string", "strings", "array", "arrays", "nesting"],
)
def test_file_past_a_limit_is_refused_in_little_time_and_memory(rig, option, text, cause):
    (rig.dir / "big").write_text(text)
    rig.launch()
    limits = [] if os.environ.get("DTOP_SANITIZED") else ["prlimit", "--as=60000000", "--cpu=1"]
    message = refusal(rig.run(*limits, "dtop-report", "-s", option, "big"))
    assert "big:" in message and "limit" in message and cause in message


def test_settings_take_effect(rig):
    with rig.settings.open("a") as file:
        file.write(f'output = "JSON"; interval = "50ms"; cpus = {CPU};\r\n')
        file.write('calibration = "caf\u00e9 x/cal.cfg"; # end')
    rig.out("dtop", "-c", "--force")
    reading = parse_lines(rig.out("dtop", "-s"))[0]
    assert len(reading["cpus"]) == 1 and reading["elapsed"] < 0.5 and reading["calibrated"]
    assert (rig.settings.parent / "caf\u00e9 x/cal.cfg").exists()


@pytest.mark.parametrize("text", ["version = 1;\ncpus = (", "\nversion = 2;"])
def test_broken_or_newer_calibration_is_left_alone(running, text):
    running.calibration.write_text(text)
    for option in "-s", "-c":
        assert "calibration.cfg:2: " in refusal(running.run("dtop", option))
    assert running.calibration.read_text() == text


def test_first_run_calibrates_and_later_runs_do_not(rig):
    rig.launch()
    assert any(rig.read("-si", 0.05)[0]["calibrated"] for _ in range(10))
    before = rig.calibration.stat()
    assert row(rig.read("-si", 0.05)[0])["noise"] >= 0
    assert rig.calibration.stat().st_ino == before.st_ino


@pytest.mark.measures
def test_busy_machine_is_not_a_baseline_unless_forced(rig):
    rig.launch("-P", CPU)
    load = rig.load(10_000, 5_000)
    assert "--force" in refusal(rig.run("dtop", "-c", "-i", 0.3))
    reading = rig.read("-si", 0.3)[0]
    assert not reading["calibrated"] and row(reading)["util"] > 40 and row(reading)["perf"] is None
    assert not rig.calibration.exists()
    rig.out("dtop", "-c", "--force", "-i", 0.3)
    finish(load)
    assert row(rig.read("-si", 0.3)[0])["util"] < -50


@pytest.mark.parametrize("key", ["cpu_model", "burn_loop", "cpu"])
def test_calibration_that_does_not_fit_is_not_applied(running, key):
    text = re.sub(r"free_pct = .*", "free_pct = 40;", running.calibration.read_text())
    text = text.replace(f'{key} = "', f'{key} = "other').replace(f"{key} = {CPU};", "cpu = 8191;")
    running.calibration.write_text(text)
    assert row(running.read("-si", 0.1)[0])["util"] > -20
    assert key == "cpu" or running.calibration.read_text() == text


@pytest.mark.parametrize("loop", ["1/cycles", "1/vdso"])
def test_calibration_of_an_older_dtop_is_renewed_unasked(running, loop):
    text = re.sub(r"free_pct = .*", "free_pct = 40;", running.calibration.read_text())
    running.calibration.write_text(re.sub("burn_loop = .*", f'burn_loop = "{loop}";', text))
    for _ in range(10):
        result = running.run("dtop-report", "-o", "json", "-si", 0.1)
        assert row(parse_lines(result.stdout)[0])["util"] > -20
        if "older dtop; made a new one" in result.stderr:
            break
    assert "made a new one" in result.stderr and loop not in running.calibration.read_text()


@pytest.mark.two_cpus
def test_simultaneous_calibrations_keep_each_others_cpus(rig):
    rig.launch()
    racers = [
        rig.start("dtop", "-c", "--force", "-i", 0.3, "-P", cpu) for cpu in (CPUS[0], CPU) * 3
    ]
    assert [racer.wait() for racer in racers] == [0] * 6
    assert rig.calibration.read_text().count("free_pct") == 2
    assert os.listdir(rig.calibration.parent) == ["calibration.cfg"]


def test_failed_or_interrupted_calibration_keeps_the_old_one(running):
    before = running.calibration.read_text()
    full = running.run("prlimit", "--fsize=50", "dtop-report", "-c", "--force", "-i", 0.3)
    assert "cannot write" in refusal(full)
    slow = running.start("dtop-report", "-c", "-i", 30, "-o", "classic")
    next_line(slow)
    slow.terminate()
    assert slow.wait() == 1
    assert running.calibration.read_text() == before
    assert os.listdir(running.calibration.parent) == ["calibration.cfg"]


@pytest.mark.root
def test_root_leaves_no_file_of_its_own_in_a_users_home(rig):
    home = rig.dir / "home"
    home.mkdir()
    os.chown(home, 65534, 65534)
    env = rig.env | {"HOME": str(home), "XDG_STATE_HOME": ""}
    for prefix in [], NOBODY:
        rig.out(*prefix, "dtop", "-c", "--force", "-i", 0.3, env=env)
        assert {(path.stat().st_uid, path.stat().st_gid) for path in home.rglob("*")} == {
            (65534, 65534)
        }
