"""What surrounds the runs of commands: input, hooks, sweeps, failures, tables and baselines."""

import csv
import json
import os
import time

import pytest
from rig import alive, of_type, parse_lines, refusal, wait_for


@pytest.fixture
def dtop(rig):
    """Without burners, there is no stall to make a run be repeated."""
    return lambda *words, **options: rig.run("dtop", "--no-burn", *words, **options)


def test_every_run_gets_the_same_input(rig, dtop):
    text = "skipped\n" + "line\n" * 100_000
    (rig.dir / "file").write_text(text)
    expected = ["100001"] * 4
    assert dtop("-r3", "-w1", "--", "wc", "-l", input=text).stdout.split() == expected
    assert dtop("-r3", "-w1", "--input=file", "--", "wc", "-l").stdout.split() == expected
    with open(rig.dir / "file", "rb", buffering=0) as file:
        file.seek(len("skipped\n"))
        assert dtop("-r3", "--", "wc", "-l", stdin=file).stdout.split() == ["100000"] * 3
    rig.out("mkfifo", "fifo")
    rig.start("sh", "-c", "cat file >fifo")
    assert dtop("-r3", "-w1", "--input=fifo", "--", "wc", "-l").stdout.split() == expected
    assert "No such file" in refusal(dtop("--input=absent", "--", "true"))


def test_pipe_that_never_ends_holds_nothing_up(rig, dtop):
    reading, writing = os.pipe()
    os.write(writing, b"first\n")
    assert dtop("-r3", "--", "head", "-1", stdin=reading).stdout == "first\n" * 3
    assert dtop("-r3", "--", "true", stdin=reading).returncode == 0
    os.close(reading)
    os.close(writing)


def test_hooks_run_in_order_and_cleanup_follows_a_failure(dtop):
    hooks = [f"--{x}=echo {x}" for x in ("setup", "prepare", "conclude", "cleanup")]
    each = ["prepare", "run", "conclude"]
    result = dtop(*hooks, "-w1", "-r2", "--", "echo", "run")
    assert result.stdout.split() == ["setup", *each * 3, "cleanup"]
    result = dtop("--prepare=exit 5", hooks[3], "--", "echo", "run")
    assert "--prepare failed with exit status 5" in refusal(result)
    assert result.stdout == "cleanup\n"


@pytest.mark.measures
def test_hooks_are_not_measured(running):
    busy = "timeout 0.1 sh -c 'while :; do :; done' || :"
    result = running.cost("-r3", "--prepare", busy, "--conclude", busy, "--", "true")[0]
    assert result["cpu_s"] < 0.01


@pytest.mark.parametrize("form", ["{v}", "'{v}'", '"{v}"', None])
def test_swept_values_stay_single_words(rig, dtop, form):
    values = ["a b", "$(touch x)", 'it\'s "so"', "*", "1,2"]
    sweep = "v=" + ",".join(x.replace(",", "\\,") for x in values)
    command = ["--sh", f"printf '[%s]\\n' {form}"] if form else ["--", "printf", "[%s]\\n", "{v}"]
    assert dtop("-r1", "-L", sweep, *command).stdout.splitlines() == [f"[{x}]" for x in values]


def test_sweeps_multiply_and_labels_name_them(rig):
    words = ["--no-burn", "-r2", "-La=1..2", "-Lb=x,y", "--label=run {a}", "--", "true", "{a}{b}"]
    lines = rig.cost(*words)
    commands = of_type(lines, "command")
    assert [x["command"][1] for x in commands] == ["1x", "1y", "2x", "2y"]
    assert (commands[3]["label"], commands[3]["parameters"]) == ("run 2 b=y", {"a": "2", "b": "y"})
    assert [x["against"] for x in of_type(lines, "comparison")] == ["run 1 b=x"] * 3


@pytest.mark.parametrize(
    "words, cause",
    [
        ("-L n -- true", "NAME="),
        ("-L n=3..1 -- echo {n}", "backwards"),
        ("-L n=1,,2 -- echo {n}", "empty"),
        ("-L n=1..99999999999 -- echo {n}", "more than 1000"),
        ("-L n=1 -- true", "{n}"),
        ("--label a --label b -- true", "2 labels"),
        ("--compare -- true", "two commands"),
        ("--compare -- true -- -- true", "two commands"),
        ("--max-increase 3% -- true", "--baseline"),
        ("--max-increase 0.03 --sh : --sh :", "percentage"),
        ("--precision 0% -- true", "above 0"),
        ("--per-match ( -- true", "--per-match"),
        ("--prepare : --prepare : -- true", "twice"),
        ("--setup :", "needs a command"),
        ("--spikes 1ms -- true", "does not go with"),
        ("--baseline b --out b -- true", "same file"),
        ("-o trace -- true", "markdown"),
    ],
)
def test_misuse(dtop, words, cause):
    assert cause in refusal(dtop(*words.split()), 2)


def test_pipeline_in_one_word_gets_a_hint(dtop):
    assert "--sh" in refusal(dtop("--", "ls | wc"), 127)


def test_failed_run_is_named_and_lends_its_status_to_nothing(rig, dtop):
    words = ["-r9", "--sh", "echo >>count; [ $(wc -l <count) != 3 ] || exit 7"]
    result = dtop("-o", "json", *words)
    command, failure = parse_lines(result.stderr)
    assert (result.returncode, command["exit"], command["runs"]) == (7, 0, 2)
    assert (failure["run"], failure["exit"]) == (3, 7)
    (rig.dir / "count").unlink()
    result = rig.run("dtop", *words)
    assert "run 3 of" in result.stderr.splitlines()[-1] and "burners" not in result.stderr
    (rig.dir / "count").unlink()
    command = rig.cost("--no-burn", "--ignore-failure", *words)[0]
    assert (command["runs"], command["failures"]) == (9, 1)


def test_timeout_ends_all_of_a_run(dtop):
    result = dtop("--run-timeout=0.2", "-r3", "--sh", "trap '' TERM; sleep 30 & echo $!; wait")
    assert result.returncode == 124 and "run 1 of" in result.stderr.splitlines()[-1]
    assert wait_for(lambda: not alive(int(result.stdout)))


def test_orphan_that_outlasts_the_wait_is_named(rig):
    result = rig.cost("--settle=0.1", "--sh", "sleep 1.5 >/dev/null 2>&1 &")[0]
    assert result["cpu_s_ci95"] is None and "sleep (pid" in result["reason"]


def test_operations_come_from_the_output(rig, dtop):
    pattern = r"--per-match=([\d,]+) requests"
    result = dtop("-r2", pattern, "-o", "json", "--out=r", "--", "echo", "in 3 s: 12,500 requests")
    command = json.loads((rig.dir / "r").read_text())
    assert result.stdout == "in 3 s: 12,500 requests\n" * 2 and command["operations"] == 12_500
    assert command["cpu_s_per_op"] == pytest.approx(command["cpu_s"] / 12_500, rel=1e-5)
    assert "no count" in refusal(dtop(pattern, "--", "true"))


def test_tables_keep_labels_as_text(dtop):
    words = ["-r2", '--label==1|"<b>*,', "--sh", ":", "--sh", "true"]
    first, second = csv.DictReader(dtop("-o", "csv", *words).stderr.splitlines())
    assert (first["label"], second["label"], second["runs"]) == ("'=1|\"<b>*,", "true", "2")
    table = dtop("-o", "markdown", *words).stderr.splitlines()[:4]
    assert table[2].startswith('| =1\\|"&lt;b&gt;\\*, |')
    assert len({line.replace("\\|", "").count("|") for line in table}) == 1


def test_baseline_is_checked_before_any_run(rig, dtop):
    def against(text, *words):
        (rig.dir / "base").write_text(text)
        return dtop("--baseline=base", "-r2", *words, "--sh", "echo ran")

    stored = rig.cost("--no-burn", "-r2", "--sh", "echo ran")[0]
    assert "the baseline" in against("\ufeff" + json.dumps(stored, indent=2) + "\r\n").stderr
    for change, cause in [
        ({"machine": stored["machine"] | {"cpu_model": "Z80"}}, "another kind of machine"),
        ({"cpu_s_ci95": None}, "lower bound"),
        ({"cpu_list": "99"}, "same -P"),
        ({"cpu_s": "1"}, "cpu_s"),
        ({"type": "interval"}, "no cost"),
    ]:
        result = against(json.dumps(stored | change))
        assert cause in refusal(result) and result.stdout == ""
    assert "line 2" in refusal(against(json.dumps(stored) + "\nCommand: x"))
    assert "no cost for true" in refusal(against(json.dumps(stored), "--sh", "true"))


def test_pipe_that_no_run_reads_is_left_alone(rig):
    script = "while read -r line; do dtop --no-burn -r3 -- echo $line; done"
    assert rig.run("sh", "-c", script, input="a\nb\n").stdout.split() == list("aaabbb")


def test_script_can_wait_for_its_daemon_to_end(dtop):
    script = "p=$(sleep 0.1 >/dev/null & echo $!); while kill -0 $p; do sleep 0.05; done"
    assert dtop("--sh", script, timeout=10).returncode == 0


def test_orphans_that_live_on_cost_no_runs(rig):
    result = rig.cost("--no-burn", "-r30", "--settle=0", "--sh", "sleep 1 >/dev/null 2>&1 &")[0]
    assert result["runs"] == 30 and result["reason"]


@pytest.mark.root
def test_as_a_containers_first_process(rig):
    result = rig.cost("--settle=3", "--", "true", prefix=["unshare", "-pf", "--mount-proc"])[0]
    assert "dtop-launch" not in result.get("reason", "")


@pytest.mark.parametrize(
    "pattern, text, count",
    [(r"([.\d]+) M", "did .5 M", 0.5), (r"\.+\d+", "ok...5", 5), (r"[[:space:]\d]+!", "n 42!", 42)],
)
def test_counts_and_patterns_as_people_write_them(rig, pattern, text, count):
    assert (
        rig.cost("--no-burn", "--per-match", pattern, "--", "echo", text)[0]["operations"] == count
    )


def test_matched_output_reaches_a_slow_reader_whole(rig):
    read_end, write_end = os.pipe()
    os.set_blocking(write_end, False)
    rig.start("dtop", "--no-burn", "--per-match=7", "--", "seq", 99_999, stdout=write_end)
    os.close(write_end)
    time.sleep(1)
    with open(read_end) as pipe:
        assert len(pipe.readlines()) == 99_999


def test_like_commands_get_labels_of_their_own(rig):
    lines = rig.cost("--no-burn", "-r2", *["--sh", ":"] * 3)
    assert [x["label"] for x in of_type(lines, "command")] == [":", ": (B)", ": (C)"]


@pytest.mark.root
def test_orphan_under_the_proc_of_another_pid_namespace_does_not_hang(rig):
    box = ["timeout", "-sKILL", 10, "unshare", "-pf", "--kill-child"]
    assert rig.run(*box, "dtop", "--no-burn", "--sh", "sleep 0.1 &").returncode == 0


def test_markdown_is_no_setting(rig):
    rig.settings.write_text('output = "markdown";')
    assert "-o markdown" in refusal(rig.run("dtop", "--no-burn", "-s"))


def test_baseline_of_another_command_is_named_or_refused(dtop):
    dtop("-r2", "--label=old", "-ojson", "--out=base", "--", "true")
    assert "same --label" in refusal(dtop("--baseline=base", "--label=new", "--", "true", "1"))
    assert "another command: old" in dtop("--baseline=base", "--", "true", "1").stderr
    assert "another command" not in dtop("--baseline=base", "--", "true").stderr


@pytest.mark.parametrize(
    "words, hint",
    [
        ("--stop", "dtop-launch"),
        ("ls -l", "put '--'"),
        ("-who", "--who"),
        ("--max-gap 500", "500us"),
        ("-o out.json", "--out"),
        ("--by process", "--who-by"),
    ],
)
def test_slip_gets_a_hint(rig, words, hint):
    assert hint in refusal(rig.run("dtop", "-si", 0.05, *words.split()), 2)
