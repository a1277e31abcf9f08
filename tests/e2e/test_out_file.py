"""--out never loses what a file held unless it has a report to put there."""

import os
import signal

import pytest
from rig import NOBODY, next_line, refusal, wait_for

OLD = "precious\n" * 20
FORMATS = ["text", "json", "csv", "prometheus", "trace", "classic"]


@pytest.fixture
def log(running):
    path = running.dir / "log"
    path.write_text(OLD)
    return path


@pytest.mark.parametrize("output", ["text", "prometheus"])
@pytest.mark.parametrize(
    "target",
    [
        "/dev/stdout >>log",
        "/dev/stderr 2>>log",
        "/dev/fd/7 7>>log",
        "/proc/self/fd/1 >>log",
        "/proc/thread-self/fd/1 >>log",
        "link >>log",
        "log >>log",
        "/proc/$$/fd/8",
    ],
)
def test_open_descriptor_is_appended_to(running, log, output, target):
    (running.dir / "link").symlink_to("/dev/stdout")
    running.out("sh", "-c", f"exec 8>>log; dtop -o {output} --out {target} 0.05 2; exit $?")
    text = log.read_text()
    assert text.startswith(OLD) and "util" in text


def test_report_follows_the_commands_output(running, log):
    running.out("sh", "-c", "{ dtop --out /dev/stdout -- seq 1000; echo after; } >log")
    text = log.read_text()
    assert text.startswith("".join(f"{n}\n" for n in range(1, 1001)))
    assert "CPU cost" in text and text.endswith("\nafter\n")


@pytest.mark.parametrize("target", ["/dev/stdin <log", "/dev/fd/9"])
def test_descriptor_that_is_not_open_for_writing(running, log, target):
    assert "cannot write" in refusal(running.run("sh", "-c", f"dtop -si 0.05 --out {target}"))
    assert log.read_text() == OLD


@pytest.mark.parametrize("output", FORMATS)
def test_full_disk_leaves_the_file_whole(running, log, output):
    words = ["dtop-report", "-o", output, "--out", log, 0.05, 2]
    assert "cannot write" in refusal(running.run("prlimit", "--fsize=40", *words))
    assert log.read_text() == OLD
    assert [path.name for path in running.dir.glob("log*")] == ["log"]


@pytest.mark.parametrize("output", ["text", "prometheus"])
def test_read_only_file_is_refused(running, log, output):
    log.chmod(0o444)
    user = NOBODY if os.geteuid() == 0 else []
    result = running.run(*user, "dtop-report", "-o", output, "--out", log, 0.05, 2)
    assert "Permission denied" in refusal(result)
    assert log.read_text() == OLD


@pytest.mark.parametrize("job", [["-si", 0.05], ["-c"], ["-o", "prometheus"], ["--", "true"]])
@pytest.mark.parametrize("victim", ["calibration", "settings", "included", "hard link"])
def test_dtops_own_files_are_refused(running, job, victim):
    included = running.settings.with_name("more.conf")
    included.write_text("mode = 0;\n")
    running.settings.write_text(running.settings.read_text() + '@include "more.conf"\n')
    os.link(running.calibration, running.dir / "alias")
    files = [running.calibration, running.settings, included, running.dir / "alias"]
    path = dict(zip(["calibration", "settings", "included", "hard link"], files))[victim]
    before = path.read_text()
    assert "--out" in refusal(running.run("dtop", "--out", path, *job, timeout=10), 2)
    assert path.read_text() == before


def test_calibration_that_does_not_exist_yet_is_refused(rig):
    assert "--out" in refusal(rig.run("dtop", "-c", "--calibration", "c", "--out", "./c"), 2)
    assert not (rig.dir / "c").exists()


@pytest.mark.parametrize("output", FORMATS)
@pytest.mark.parametrize("end", ["burners stop", "interrupted"])
def test_run_without_a_reading_changes_nothing(running, log, output, end):
    paths = [log, running.dir / "new"]
    readers = [running.start("dtop-report", "-o", output, "--out", path, 20) for path in paths]
    marker = running.start("dtop-report", "-o", "json", 0.2)
    next_line(marker)
    if end == "burners stop":
        running.stop()
    else:
        for reader in readers:
            reader.send_signal(signal.SIGINT)
    assert [reader.wait(10) for reader in readers] == [int(end == "burners stop")] * 2
    assert log.read_text() == OLD and not paths[1].exists()


def test_report_takes_the_place_of_a_longer_one(running, log):
    log.write_text(OLD * 100)
    running.out("dtop-report", "-o", "csv", "--out", log, "-si", 0.05)
    assert log.read_text().startswith("type,") and "precious" not in log.read_text()


def test_file_that_took_the_place_of_the_metrics_is_not_removed(running, log):
    path = running.dir / "dtop.prom"
    reader = running.start("dtop-report", "-o", "prometheus", "--out", path, 1)
    assert wait_for(path.exists)
    log.rename(path)
    reader.terminate()
    assert reader.wait() == 0 and path.read_text() == OLD


def test_only_metrics_that_were_dtops_from_the_start_are_removed(running, log):
    for exists_afterwards in True, False:
        running.out("dtop-report", "-o", "prometheus", "--out", log, "-si", 0.05)
        assert log.exists() == exists_afterwards


def test_recording_is_not_mixed_with_the_report_nor_lost_in_silence(running):
    assert "--out" in refusal(running.run("dtop", "--record", "/dev/stdout"), 2)
    line = "dtop --record /dev/stdout --out /dev/null 0.05 | head -1 >/dev/null"
    assert "reader has gone" in refusal(running.run("bash", "-o", "pipefail", "-c", line))
