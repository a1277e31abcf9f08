"""Each output format, read by a parser that is not dtop's."""

import csv
import json
import os
import re
import signal
import time
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families
from rig import CPUS, next_line, private_kib, refusal, row, wait_for


def kill_last_burner(rig):
    os.kill(row(rig.status())["pid"], signal.SIGKILL)


def test_json(running):
    *readings, summary = running.read(0.1, 3)
    assert [x["type"] for x in readings] == ["interval"] * 3 and summary["type"] == "summary"
    assert summary["elapsed"] == pytest.approx(sum(x["elapsed"] for x in readings), abs=1e-4)
    assert summary["time"] == pytest.approx(time.time(), abs=5)
    cpus, total = summary["cpus"], summary["all"]
    assert total["util"] == pytest.approx(sum(x["util"] for x in cpus) / len(cpus), abs=0.01)
    assert total["score"] == pytest.approx(sum(x["score"] for x in cpus), abs=len(cpus))
    for index, entry in enumerate(cpus):
        parts = [(x["cpus"][index], x["elapsed"]) for x in readings]
        work = sum(part["score"] * elapsed for part, elapsed in parts)
        assert entry["score"] * summary["elapsed"] == pytest.approx(work, rel=0.2)
        assert entry["max_gap_us"] >= max(part["max_gap_us"] for part, _ in parts[:-1])
    assert len(running.read("-si", 0.05)) == 1


@pytest.mark.parametrize("mode, lead", [(0, "util"), (1, "perf")])
def test_text_is_aligned(running, mode, lead):
    title, heading, *lines = running.out("dtop", "-m", mode, 0.1, 2).splitlines()
    assert "noise" in title and heading.split()[:3] == ["time", "cpu", lead]
    edges = {tuple(m.end() for m in re.finditer(r"\S+", x))[1:-1] for x in [heading] + lines if x}
    assert len(edges) == 1 and lines[-1].startswith("summary")


def test_classic(running):
    scores = r"Scores per CPU: \[\d+(, \d+)*\]\n"
    out = running.out("dtop", "-o", "classic", "-c", "--force", "-i", 0.3)
    assert re.fullmatch(rf"Calibrating\.\.\.\n{scores}Total Calibrated Score: \d+\n", out)
    for mode, label in enumerate([r"System Utilization: .{3}", r"Performance Percentage: .{5}"]):
        out = running.out("dtop", "-o", "classic", "-m", mode, "-si", 0.1)
        assert re.fullmatch(rf"{scores}Total Score: \d+ {{8}}{label}\.\d{{3}}%\n\n", out)


def test_csv_keeps_its_columns_without_a_reading(running):
    reader = running.start("dtop-report", "-o", "csv", 0.2, 4)
    header = next_line(reader)
    kill_last_burner(running)
    rows = list(csv.DictReader([header, *reader.stdout], strict=True))
    assert len(rows) == 5 * (len(CPUS) + 1)
    assert all(None not in entry and None not in entry.values() for entry in rows)
    assert {(x["state"], x["util"] == "", x["reason"] == "") for x in rows} >= {
        ("ok", False, True),
        ("none", True, False),
    }


def test_prometheus_file_is_whole_rising_and_removed(running):
    path = running.dir / "dtop.prom"
    link = running.dir / "link"
    link.symlink_to(path.name)
    reader = running.start("dtop-report", "-o", "prometheus", "--out", link, "10ms")
    assert wait_for(path.exists)
    kill_last_burner(running)
    totals = {}
    for _ in range(100):
        families = text_string_to_metric_families(path.read_text())
        samples = [sample for family in families for sample in family.samples]
        assert samples[-1].name == "dtop_reading_timestamp_seconds"
        for name, labels, value, *_ in samples:
            assert not name.endswith("_ratio") or -1 < value < 2
            if name.endswith("_total"):
                assert value >= totals.get((name, labels["cpu"]), 0)
                totals[name, labels["cpu"]] = value
        time.sleep(0.003)
    assert len(totals) == 2 * len(CPUS) and all(totals.values())
    reader.terminate()
    assert reader.wait() == 0 and not list(running.dir.glob("dtop.prom*")) and link.is_symlink()


@pytest.mark.measures
def test_trace_shows_bursts_and_is_valid_after_ctrl_c(running):
    running.load(50_000, 10_000)
    path = running.dir / "trace.json"
    reader = running.start("dtop-report", "-o", "trace", "--out", path, "1ms")
    assert wait_for(lambda: path.exists() and path.stat().st_size > 30_000 * len(CPUS))
    reader.send_signal(signal.SIGINT)
    assert reader.wait() == 0
    events = [x for x in json.loads(path.read_text())["traceEvents"] if x["ph"] == "C"]
    assert {x["name"] for x in events} == {f"cpu{cpu}" for cpu in CPUS}
    track = [x for x in events if x["name"] == f"cpu{CPUS[-1]}"]
    assert [x["ts"] for x in track] == sorted(x["ts"] for x in track)
    assert min(x["args"]["util"] for x in track) < 30 and max(x["args"]["util"] for x in track) > 90


def test_pipe_gets_lines_at_once_and_may_close(rig):
    result = rig.run("bash", "-o", "pipefail", "-c", "dtop -o json 0.1 | head -1", timeout=10)
    assert result.returncode == 0 and json.loads(result.stdout)["type"] == "interval"
    assert not rig.segment.exists()


@pytest.mark.parametrize(
    "command",
    [
        "dtop -si 0.05 >/dev/full",
        "dtop -si 0.05 >&-",
        "dtop -si 0.05 --out /dev/full",
        "dtop -o prometheus --out /no/such/file",
        "dtop-launch --status >/dev/full",
        "dtop --help >/dev/full",
    ],
)
def test_failed_write_is_an_error(running, command):
    assert "cannot write" in refusal(running.run("sh", "-c", command))


def test_stalled_pipe_does_not_block_the_end(running):
    reader = running.start("dtop-report", "-o", "json", "1ms")
    assert wait_for(lambda: "pipe_write" in Path(f"/proc/{reader.pid}/wchan").read_text(), 20)
    reader.terminate()
    assert reader.wait(5) == 1 and "cannot write" in reader.stderr.read()


@pytest.mark.measures
def test_sparse_and_large_cpu_ids(rig):
    rig.fake_set("3,1000-1003,8191")
    readings = rig.read("-P", "3,1002-", 0.2, 3)
    assert [x["cpu"] for x in readings[-1]["cpus"]] == [3, 1002, 1003, 8191]
    for entry in readings[-1]["cpus"]:
        assert entry["util"] == pytest.approx((entry["cpu"] * 37 + 10) % 100, abs=5)


def test_memory_stays_flat(rig):
    if os.environ.get("DTOP_SANITIZED"):
        pytest.skip("ASan holds on to freed memory")
    rig.fake_set("0-1023")
    reader = rig.start("dtop-report", "-o", "json", "2ms")
    sizes = []
    for _ in range(2):
        assert all(next_line(reader) for _ in range(200))
        sizes.append(private_kib(reader.pid))
    assert sizes[1] - sizes[0] < 100 and sizes[1] < 4096
