"""The live view, in a real terminal."""

import re

import made_up
import pytest
from rig import CPU, ROOT, parse_lines, wait_for


class Terminal:
    def __init__(self, rig):
        self.rig = rig
        self.socket = rig.dir / "tmux"
        rig.undo.callback(self.close)
        # LeakSanitizer's check at exit can hang if the terminal's hang-up falls into it.
        variables = f"PS1='ready> ' HISTFILE= ASAN_OPTIONS={rig.env['ASAN_OPTIONS']}:detect_leaks=0"
        shell = f"exec env {variables} timeout --foreground 120 bash --norc"
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", 80, "-y", 24, shell)
        self.expect("ready>")

    def close(self):
        self.rig.run("tmux", "-S", self.socket, "kill-server")

    def tmux(self, *words):
        return self.rig.out("tmux", "-u", "-S", self.socket, *words)

    def keys(self, *keys):
        self.tmux("send-keys", *keys)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def expect(self, pattern):
        assert wait_for(lambda: re.search(pattern, self.screen(), re.M), 10), self.screen()

    def is_restored(self):
        return self.tmux("display", "-p", "#{alternate_on}#{cursor_flag}") == "01\n"


@pytest.fixture
def terminal(rig):
    return Terminal(rig)


@pytest.mark.measures
def test_bars_history_and_keys(running, terminal):
    running.load(10_000, 5_000)
    terminal.keys("LC_ALL=C.UTF-8 dtop 0.2", "Enter")
    terminal.expect(rf"^ +{CPU} \[\|{{8,}} +\] +[45]\d\.\d")
    terminal.expect("█")
    assert "\x1b[32m" in terminal.screen("-e")
    for key, shown in [("m", "performance of"), ("+", "every 0.5 s"), ("Space", "PAUSED")]:
        terminal.keys(key)
        terminal.expect(shown)
    frozen = terminal.screen()
    assert not wait_for(lambda: terminal.screen() != frozen, 1.2)
    terminal.keys("h")
    terminal.expect("Show or hide this help")


def test_view_without_burners(rig, terminal):
    terminal.keys("dtop --no-burn 0.1", "Enter")
    terminal.expect(rf"(?s)no burners.*^ +{CPU}~\[.*history")


def test_without_colour_or_utf8(running, terminal):
    terminal.keys("LC_ALL=C NO_COLOR=1 dtop 0.1", "Enter")
    terminal.expect("history")
    assert terminal.screen().isascii() and not re.search(r"\x1b\[3[0-7]m", terminal.screen("-e"))


@pytest.mark.parametrize("key", ["q", "C-c"])
def test_survives_resize_and_ctrl_z_and_restores_the_terminal(rig, terminal, key):
    terminal.keys("stty -g >before; dtop 0.1", "Enter")
    terminal.expect("history")
    for width, height in (5, 2), (30, 8), (600, 70), (120, 30):
        terminal.tmux("resize-window", "-x", width, "-y", height)
        terminal.expect("dtop")
    terminal.expect("^.{109}max_gap_us")
    terminal.keys("C-z")
    terminal.expect("Stopped")
    assert terminal.is_restored()
    terminal.keys("fg; stty -g | cmp - before && echo same-$?", "Enter")
    terminal.expect("history")
    terminal.keys(key)
    terminal.expect("same-0")
    assert terminal.is_restored() and not rig.segment.exists()


def test_closing_the_terminal_ends_the_burners(rig, terminal):
    terminal.keys("dtop 0.1", "Enter")
    terminal.expect("history")
    terminal.close()
    assert wait_for(lambda: not rig.segment.exists())


def test_error_is_shown_on_the_restored_terminal(running, terminal):
    terminal.keys("dtop 0.1", "Enter")
    terminal.expect("history")
    running.stop()
    terminal.expect("^dtop: the burners")
    assert terminal.is_restored()


@pytest.mark.parametrize("count, last", [(12, 11), (24, 23), (256, 192), (8192, 7680)])
def test_many_cpus_fit(rig, terminal, count, last):
    rig.fake_set(f"0-{count - 1}")
    terminal.keys("dtop 0.1", "Enter")
    terminal.expect("history")
    assert re.search(rf"(^| ){last}[ ~]\S", terminal.screen(), re.M), terminal.screen()


def test_lines_on_request_and_progress(running, terminal):
    for number, command in enumerate(["dtop -s", "dtop -n1", "dtop -b", "TERM=dumb dtop"]):
        terminal.keys(f"clear; echo try-{number}; {command} -i 0.3", "Enter")
        terminal.expect(rf"(?s)^try-{number}.*^time +cpu.*ok$")
        terminal.keys("C-c")
        terminal.expect(r"ready> *\n*\Z")
    terminal.keys("dtop -c -i 2", "Enter")
    terminal.expect(r"calibrating +\[#+ +\]")


def test_view_records_through_a_pause_and_a_new_interval(running, terminal):
    terminal.keys("dtop --record run 0.1", "Enter")
    terminal.expect("history")
    for key, shown in [("Space", "PAUSED"), ("+", "every 0.2 s")]:
        terminal.keys(key)
        terminal.expect(shown)
    path = running.dir / "run"
    before = path.read_text().count("\n")
    assert wait_for(lambda: path.read_text().count("\n") > before + 1)
    terminal.keys("q")
    terminal.expect(r"ready> *\n*\Z")
    _, *readings, summary = parse_lines(path.read_text())
    assert summary["elapsed"] == pytest.approx(sum(x["elapsed"] for x in readings))


@pytest.mark.parametrize("source", ["dtop --replay run", "cat run | dtop --replay -"])
def test_replay_steps_and_seeks(rig, terminal, source):
    line = (ROOT / "tests/fixtures/output-1.0.1.jsonl").read_text().splitlines()[0]
    lines = [re.sub(r'"util":[^,]*', f'"util":{n / 10}', line) + "\n" for n in range(1, 901)]
    (rig.dir / "run").write_text("".join(lines))
    terminal.keys(source, "Enter")
    terminal.expect("#[3-9] ")
    moves = [("End", 900), ("Left", 899), ("PPage", 839), ("Home", 1), ("Right", 2), ("NPage", 62)]
    for key, number in moves:
        terminal.keys(key)
        terminal.expect(rf"(?s)#{number} .* all \[.*\] +{number / 10} .*peak {number / 10}%")
    terminal.keys("Space")
    terminal.expect("#6[4-9] ")
    terminal.keys("q")
    terminal.expect(r"ready> *\n*\Z")
    assert terminal.is_restored() and not rig.segment.exists()


@pytest.mark.measures
def test_names_regroup_and_fit_a_narrow_terminal(running, terminal):
    load = running.load(10_000, 5_000)
    terminal.keys("dtop --marks marks 0.2", "Enter")
    terminal.expect(rf"process.*\n +[45]\d\.\d\d +\d+ +{load.pid}  task +load$")
    (running.dir / "marks").write_text("second half\n")
    terminal.expect("phase second half")
    for keys, shown in [
        ("b", "kind +thread"),
        ("b", r"cgroup.*\n.*task +/"),
        ("bC", f"on CPU {CPU}"),
    ]:
        terminal.keys(*keys)
        terminal.expect(shown)
    terminal.tmux("resize-window", "-x", 36, "-y", 20)
    terminal.expect(r"(?s)\A dtop  utilization of \d+ CPUs?$.*^ +\d+\.\d\d  load$.*peak [\d.]+%$")
    terminal.keys("w")
    assert wait_for(lambda: "cpu%" not in terminal.screen())
    terminal.keys("q")
    terminal.expect("second half: ")


def test_siblings_and_nodes_stand_together(rig, terminal):
    (rig.dir / "run").write_text("".join(made_up.recording(8, 3)))
    terminal.keys("LC_ALL=C.UTF-8 dtop --replay run", "Enter")
    terminal.expect(r"^n0 ┌ +0 .*\n +└ +4 .*\n +┌ +1 .*\n +└ +5 .*\nn1 ┌ +2 ")
    terminal.keys("q", "clear; dtop --replay run --by socket", "Enter")
    terminal.expect(r"^socket .*\n +all .*\n +0 .*\n +1 .*\n +cpu%")
