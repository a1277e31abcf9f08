"""A QEMU guest with one of Debian's kernels, driven through a shell on a serial port."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from rig import BUILT, HELPERS, ROOT, Json, Record, Rig, Trial, next_line, parse_lines

LIFE_S = 1200
CGROUPS = "/sys/fs/cgroup"
AS_USER = "env HOME=/tmp/user setpriv --reuid=1000 --regid=1000 --clear-groups"


def inside(group: str) -> str:
    return f"sh -c 'echo $$ >{CGROUPS}/{group}/cgroup.procs && exec \"$@\"' sh"


class Guest:
    def __init__(
        self,
        rig: Rig,
        cpus: int,
        parameters: str = "",
        kernel: str = "cloud",
        machine: Sequence[str] = (),
    ) -> None:
        images = Path(os.environ["DTOP_VM_IMAGES"])
        tree = rig.dir / "tree"
        (tree / "opt").mkdir(parents=True)
        shutil.copy(ROOT / "tests/vm/init.sh", tree / "init")
        for helper in "load", "kernel_load", "plain":
            shutil.copy(HELPERS / helper, tree / "opt")
        shutil.copy(BUILT / "dtop.deb", tree)
        initrd = shutil.copy(images / "root.cpio", rig.dir)
        rig.out("sh", "-c", f"find . -mindepth 1 | cpio -o -H newc -R 0:0 >>{initrd}", cwd=tree)
        self.console = rig.dir / "console"
        self.qemu = rig.start(
            *["timeout", LIFE_S, "qemu-system-x86_64", "-nodefaults", "-display", "none"],
            *["-nic", "none", "-no-reboot", "-m", 1024, "-smp", cpus, "-cpu", "qemu64", *machine],
            *["-kernel", images / f"vmlinuz-{kernel}", "-initrd", initrd],
            *["-append", f"console=ttyS0 quiet panic=-1 {parameters}"],
            *["-serial", f"file:{self.console}", "-serial", "stdio"],
            stdin=subprocess.PIPE,
        )
        self._answer()
        self.out("dpkg --force-depends -i /dtop.deb")

    def _answer(self) -> tuple[int, str]:
        lines: list[str] = []
        while not (line := next_line(self.qemu)).startswith("@@ "):
            assert line, "the guest ended: " + "".join(lines) + self.console.read_text()
            lines.append(line)
        return int(line[3:]), "".join(lines).strip()

    def run(self, command: str) -> tuple[int, str]:
        """The exit status, and stdout and stderr together."""
        assert self.qemu.stdin
        print(command, file=self.qemu.stdin, flush=True)
        return self._answer()

    def out(self, command: str) -> str:
        status, text = self.run(command)
        assert status == 0, text
        return text

    def stall(self, seconds: float) -> None:
        """Stops the emulator, while the guest's clocks run on."""
        wrapper = self.qemu.pid
        emulator = int(Path(f"/proc/{wrapper}/task/{wrapper}/children").read_text())
        os.kill(emulator, signal.SIGSTOP)
        try:
            time.sleep(seconds)
        finally:
            os.kill(emulator, signal.SIGCONT)

    def until(self, condition: str) -> None:
        self.out(f"for i in $(seq 100); do ({condition}) && exit; sleep 0.1; done; exit 1")

    def launch(self, options: str = "", prefix: str = "") -> Json:
        self.out(f"{prefix} dtop-launch -d -t 120 {options}")
        return self.status(prefix)

    def status(self, prefix: str = "") -> Json:
        return parse_lines(self.out(f"{prefix} dtop-launch --status -o json"))[0]

    def read(self, options: str, prefix: str = "") -> list[Json]:
        return parse_lines(self.out(f"{prefix} dtop-report -o json {options} 2>/dev/null"))

    def trial(self, load: str, prefix: str = "", reader: str = "") -> Trial:
        """Three seconds of a load on CPU 1, given as period, busy time and phase."""
        self.out(f"{prefix} taskset -c 1 load grid 60 {load} >/tmp/record & echo $! >/tmp/pid")
        readings = self.read("1 3", f"{reader} taskset -c 0")[:3]
        self.out("kill $(cat /tmp/pid)")
        self.until("! grep -qs '(load) [^Z]' /proc/$(cat /tmp/pid)/stat")
        return Trial(readings, Record.parse(self.out("sed 1d /tmp/record")), 1)
