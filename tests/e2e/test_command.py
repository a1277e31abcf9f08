"""dtop -- COMMAND."""

import os
import re
import signal
import statistics
from pathlib import Path

import pytest
from rig import fixed_work, next_line, refusal


@pytest.mark.measures
def test_cost_includes_a_server_and_not_a_steady_background(running):
    running.load(10_000, 2_000)
    os.mkfifo(running.dir / "ask")
    os.mkfifo(running.dir / "done")
    half = " ".join(map(str, fixed_work(0.3)))
    running.start("sh", "-c", f"for i in 1 2 3; do cat ask; {half}; : >done; done")
    client = ["sh", "-c", f"{half}; : >ask; cat done"]
    results = [running.cost("--per", 1000, "--", *client)[0] for _ in range(3)]
    assert statistics.median(x["cpu_s"] for x in results) == pytest.approx(0.6, rel=0.1)
    assert results[0]["rusage_s"] == pytest.approx(0.3, rel=0.1)
    assert results[0]["cpu_s_per_op"] == pytest.approx(results[0]["cpu_s"] / 1000)


@pytest.mark.measures
def test_compare_finds_a_difference(running):
    first, second, comparison = running.cost(
        "--compare", "-r5", "--", *fixed_work(0.1), "--", *fixed_work(0.2)
    )
    assert first["runs"] == second["runs"] == 5
    assert comparison["distinguishable"] and comparison["ratio"] == pytest.approx(2, rel=0.25)


def test_runs_are_interleaved_after_the_warm_up(running):
    words = ["--compare", "--separator", "vs", "-w1", "-r2", "--", "echo", "--", "vs", "echo", "b"]
    result = running.run("dtop-report", *words)
    assert result.stdout.split() == ["--", "b", "--", "b", "b", "--"]
    headings = [line for line in result.stderr.splitlines() if line[1:2] == ":"]
    assert headings == ["A: echo --  (mean of 2 runs)", "B: echo b  (mean of 2 runs)"]


def test_command_is_untouched(rig):
    probe = "cat; nice; grep -E '^(Sig[BI]|Cpus_al)' /proc/$$/status; cat /proc/$$/cgroup; "
    words = ["sh", "-c", probe + 'ls /proc/$$/fd; echo "$0"; exit 7', "a $b"]
    result = rig.run("dtop", "--", *words, input="fed\n")
    # posix_spawn ignores the two signals that libc keeps for itself.
    outputs = [
        re.sub(r"(SigIgn:\t0{7})18", r"\g<1>00", x.stdout)
        for x in (result, rig.run(*words, input="fed\n"))
    ]
    assert result.returncode == 7 and outputs[0] == outputs[1]
    assert "CPU cost" in result.stderr and not rig.segment.exists()


def test_command_that_cannot_run(running):
    assert "No such file" in refusal(running.run("dtop", "--", "no-such-command"), 127)
    assert "denied" in refusal(running.run("dtop", "--", "/dev/null"), 126)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_reaches_the_command_and_ends_the_series(running, number):
    dtop = running.start("dtop", "-r9", "--", "sh", "-c", "echo $$; exec sleep 30")
    pid = next_line(dtop).strip()
    dtop.send_signal(number)
    assert dtop.wait(5) == 128 + number
    assert not Path("/proc", pid).exists() and dtop.stdout.read() == ""
    assert "burners" not in dtop.stderr.read()


def test_odd_arguments_stay_text(running):
    odd = ['"\\\n\x1b[2J', os.fsdecode(b"\xff")]
    assert running.cost("--", "true", *odd)[0]["command"] == ["true", odd[0], "?"]
    assert "\x1b" not in running.run("dtop", "--", "true", odd[0]).stderr


def test_no_cost_if_the_burners_go(running):
    result = running.run("dtop-report", "--", "sh", "-c", "dtop-launch --stop; sleep 0.3; echo end")
    assert "gone" in refusal(result) and result.stdout == "end\n"


def test_hang_up_of_its_own_terminal_reaches_the_command(running):
    master, terminal = os.openpty()
    words = ["setsid", "--ctty", "dtop", "--", "sh", "-c", "echo; exec sleep 30"]
    dtop = running.start(*words, stdin=terminal)
    next_line(dtop)
    os.close(terminal)
    os.close(master)
    assert dtop.wait(5) == 128 + signal.SIGHUP
