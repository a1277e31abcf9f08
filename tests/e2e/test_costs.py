"""That the cost of a command is right: with work left behind, and beside other loads."""

import pytest
from rig import CPU, CPUS, NOBODY, fixed_work, named, pinned, row, work_line

pytestmark = pytest.mark.measures


@pytest.fixture(params=[pytest.param([], marks=pytest.mark.root, id="bpf"), "proc"])
def cost(request, running):
    """The first line of dtop's result, with names from either source."""
    user = NOBODY if request.param and running.is_root else []
    return lambda *words: running.cost(*words, prefix=user)[0]


def test_orphans_count(cost):
    result = cost("-r3", "--sh", f"(sleep 0.15; {work_line(0.2)}) & {work_line(0.1)}")
    assert result["cpu_s"] == pytest.approx(0.3, rel=0.08) and result["wall_s"] < 0.2
    assert result["rusage_s"] == pytest.approx(0.1, rel=0.1)


def test_work_that_a_server_does_afterwards_counts_and_is_named(running, cost):
    running.server(0.4)
    result = cost("-r2", "--sh", f"echo >ask; {work_line(0.05)}")
    assert result["cpu_s"] == pytest.approx(0.45, rel=0.08) and result["cpu_s_ci95"]
    assert "load" in result["who"][0]["name"] or "children" in result["who"][0]["name"]
    assert sum(x["cpu_s"] for x in result["who"]) == pytest.approx(result["cpu_s"], abs=1e-5)


@pytest.mark.parametrize("busy_us", [20_000, 10_000], ids=["saturating", "half"])
def test_background_that_gave_way_is_not_subtracted(running, cost, busy_us):
    running.load(20_000, busy_us)
    running.server(0.2, answers=True)
    result = cost("--sh", f"taskset -c {CPU} {work_line(0.4)}; echo >ask; read -r _ <done")
    assert result["cpu_s"] == pytest.approx(0.6, rel=0.08) and result["cpu_s_ci95"]


def test_sleep_costs_nothing(cost):
    result = cost("-r3", "--", "sleep", 0.3)
    assert result["runs"] == 3 and result["wall_s"] == pytest.approx(0.3, abs=0.1)
    assert abs(result["cpu_s"]) < result["cpu_s_ci95"] + 0.015


def test_server_that_never_ends_makes_a_lower_bound(running, cost):
    running.server(20)
    result = cost("--settle=0.3", "--sh", "echo >ask; sleep 0.1")
    assert result["cpu_s_ci95"] is None and "load" in result["reason"] and result["cpu_s"] > 0.25


@pytest.mark.two_cpus
def test_server_apart_from_its_client(running):
    running.server(0.1, answers=True, prefix=pinned(CPU))
    ask = f"taskset -c {CPUS[0]} {work_line(0.1)}; echo >ask; read -r _ <done"
    words = ["-P", CPU, "-r4", "--sh", ask, "--sh", f"{ask}; {ask}"]
    first, second, comparison = running.cost(*words, prefix=pinned(CPUS[0]))
    assert first["cpu_s"] == pytest.approx(0.1, rel=0.15) and first["cpu_s_ci95"] < 0.05
    assert first["unseen_s"] is None and not named(second, own=True)
    assert comparison["distinguishable"] and comparison["ratio"] == pytest.approx(2, rel=0.15)


def test_short_commands_run_in_batches_and_the_shell_is_subtracted(running):
    direct, shell = (running.cost("-r100", *x)[0] for x in (["--", "sh", "-c", ":"], ["--sh", ":"]))
    assert sum(x["runs"] for x in direct["samples"]) == len(direct["run_wall_s"]) == 100
    assert len(direct["samples"]) < 20 and shell["cpu_s"] < direct["cpu_s"] / 2


def test_precision_chooses_the_runs(running):
    words = ["--max-time=20", "--", *fixed_work(0.02)]
    result = running.cost("--precision=3%", *words)[0]
    assert result["cpu_s_ci95"] <= 0.03 * result["cpu_s"] and 15 <= result["runs"] < 700
    result = running.cost("--precision=0.001%", "--max-time=0.7", *words[1:])[0]
    assert "before a precision" in str(result["notes"]) and result["runs"] < 40


def test_gate_against_the_first_command_and_a_baseline(running):
    def status(*words):
        return running.run("dtop", "-r6", *words).returncode

    light, heavy = fixed_work(0.05), fixed_work(0.08)
    assert status("--max-increase=20%", "--compare", "--", *light, "--", *heavy) == 3
    assert status("--max-increase=20%", "--compare", "--", *heavy, "--", *light) == 0
    assert status("-o", "json", "--out=base", "--", *light) == 0
    assert status("--baseline=base", "--max-increase=20%", "--", *heavy) == 3
    assert status("--baseline=base", "--max-increase=20%", "--", *light) == 0
    unsteady = "echo >>n; [ $(($(wc -l <n) % 2)) = 0 ] || " + work_line(0.1)
    assert status("--baseline=base", "--max-increase=3%", "--sh", unsteady) == 4


def test_burners_that_slow_the_command_are_given_up(rig):
    slowed = f"sleep 0.03; [ ! -e {rig.segment} ] || sleep 0.03"
    result = rig.cost("-r10", "--sh", slowed)[0]
    assert not result["burners"] and result["slowdown"] > 0.5 and result["wall_s"] < 0.045
    assert result["runs"] == 10 and "without burners" in result["notes"][0]
    result = rig.cost("-r10", "--sh", "echo >>count; sleep 0.05")[0]
    assert result["burners"] and [x for x in result["samples"] if x.get("burners") is False]
    assert (rig.dir / "count").read_text().count("\n") == 10


def test_run_that_meets_a_fault_costs_a_repeat_and_not_the_result(running):
    burner = row(running.status())["pid"]
    fault = f"echo >>n; [ $(wc -l <n) != 2 ] || kill -9 {burner}"
    result = running.cost("-r3", "--sh", f"{fault}; {work_line(0.2)}")[0]
    assert result["runs"] == 3 and (running.dir / "n").read_text().count("\n") > 3
    assert result["cpu_s"] == pytest.approx(0.2, rel=0.1) and result["cpu_s_ci95"]
    assert "ran again" in str(result["notes"])


def test_peak_memory_and_an_outlier(running):
    script = "echo >>n; [ $(wc -l <n) != 4 ] || sleep 0.3; python3 -c 'b\"x\" * (80 << 20)'"
    result = running.cost("-r8", "--sh", script)[0]
    assert 80 << 20 < result["peak_bytes"] < 120 << 20 and 4 in result["outliers"]


def test_next_run_waits_for_the_work_of_the_last(running):
    """As with a save in the background, a request that comes during the work is dropped."""
    running.out("touch", "asked", "served")
    running.server(0.1)
    result = running.cost(
        "-r20",
        "--sh",
        "[ $(cat asked | wc -l) -gt $(grep -vc ready served) ] || echo | tee -a asked >ask; sleep 0.003",
    )[0]
    assert result["cpu_s"] > 0.09


def test_work_that_setup_leaves_is_no_background(running):
    running.server(0.4)
    result = running.cost("--setup=echo >ask; sleep 0.02", "--sh", "echo >ask; sleep 0.02")[0]
    assert result["cpu_s"] == pytest.approx(0.4, rel=0.1)


def test_interrupted_wait_gives_a_lower_bound(running):
    running.server(20)
    words = ["timeout", "--preserve-status", 1, "dtop", "--sh", "echo >ask; sleep 0.02"]
    result = running.run(*words)
    assert result.returncode == 143 and "or more: still running" in result.stderr
