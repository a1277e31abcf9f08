"""--by, on a recording of two sockets with four cores of two threads each."""

import csv
import json
import statistics

import made_up
import pytest
from rig import CPU, ROOT, parse_lines, refusal


def replay(rig, *options):
    return rig.out("dtop", "--replay=-", *options, input="".join(made_up.recording(16, 2)))


@pytest.mark.parametrize(
    "level, count, second",
    [("core", 8, "1,9"), ("socket", 2, "4-7,12-15"), ("node", 2, "4-7,12-15")],
)
def test_group_is_the_mean_of_its_cpus(rig, level, count, second):
    single = parse_lines(replay(rig, "-o", "json"))
    for whole, grouped in zip(single, parse_lines(replay(rig, "-o", "json", "--by", level))):
        assert len(grouped["cpus"]) == count and grouped["all"] == whole["all"]
        assert (grouped["cpus"][1][level], grouped["cpus"][1]["cpu_list"]) == (1, second)
        members = [1, 9] if level == "core" else [4, 5, 6, 7, 12, 13, 14, 15]
        mean = statistics.mean(whole["cpus"][cpu]["util"] for cpu in members)
        assert grouped["cpus"][1]["util"] == pytest.approx(mean, abs=0.001)


def test_every_format_names_the_groups(rig):
    def by_core(form):
        return replay(rig, "--by=core", "-n1", "-o", form)

    labels = [f"{socket}:{core}" for socket in range(2) for core in range(4)]
    assert [line.split()[1] for line in by_core("text").splitlines()[3:11]] == labels
    assert [x["core"] for x in csv.DictReader(by_core("csv").splitlines())] == ["all", *labels]
    assert 'dtop_cpu_state{core="3",socket="1",set="made-up"} 0' in by_core("prometheus")
    assert json.loads(by_core("trace"))["traceEvents"][-1]["name"] == "core1:3"
    assert by_core("classic").splitlines()[0].count(",") == 7


def test_recording_keeps_single_cpus(running):
    (reading,) = running.read("--by=node", "--record=run", "-si", 0.05)
    assert "cpu_list" in reading["cpus"][0]
    assert "cpu_list" not in running.read("--replay=run")[0]["cpus"][0]


def test_unknown_places_are_refused(rig):
    old = ROOT / "tests/fixtures/output-1.0.1.jsonl"
    assert "place of CPU" in refusal(rig.run("dtop", "--replay", old, "--by=core"))


def test_one_cpu_is_one_row_of_text(running):
    (line,) = running.out("dtop", "-P", CPU, "-si", 0.05).splitlines()[2:]
    assert line.split()[1] == str(CPU)
