"""The benchmark: dtop beside its peers, and beside its targets. Prints Markdown tables."""

import argparse
import os
import sys
from pathlib import Path

import accuracy
import commands
import disturbance
import names
import overhead
import peers
import resolution
import scale
import stalls
import unpinned
from bench import Bench
from rig import CPUS, Rig

PARTS = {
    "accuracy": accuracy.run,
    "stalls": stalls.run,
    "resolution": resolution.run,
    "disturbance": disturbance.run,
    "unpinned": unpinned.run,
    "overhead": overhead.run,
    "names": names.run,
    "commands": commands.run,
    "peers": peers.run,
    "scale": scale.run,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--seed", type=int, default=int.from_bytes(os.urandom(2), "big"))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=5, help="of each trial")
    parser.add_argument("--chart", type=Path, help="draw the errors in this SVG file")
    parser.add_argument("--quick", action="store_true", help="each kind of load once, briefly")
    options = parser.parse_args()
    if options.quick:
        options.repeats, options.seconds = 1, 1
        options.parts = options.parts or ["accuracy", "disturbance", "unpinned"]
    if not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    if os.geteuid() != 0 or len(CPUS) < 2:
        parser.error("needs root, for cgroups, and two CPUs")

    print(f"Seed {options.seed}, {options.repeats} repeats of {options.seconds} s,", end=" ")
    print(f"Linux {os.uname().release}. Figures are medians (least to most).", flush=True)
    missed = 0
    for name in options.parts or PARTS:
        print(f"\n## {name}", flush=True)
        with Rig() as rig:
            bench = Bench(rig, options.seed, options.repeats, options.seconds, options.chart)
            PARTS[name](bench)
            missed += bench.print_targets()
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
