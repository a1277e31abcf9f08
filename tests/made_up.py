"""Recordings of machines that we do not have."""

import json
import math
from collections.abc import Iterator

from rig import Json

START = 1_800_000_000


def place(cpu: int, cpus: int) -> Json:
    """Two sockets, each a node; the second half of the ids are the SMT siblings of the first."""
    core = cpu % (cpus // 2)
    socket = core // (cpus // 4)
    return {"core": core % (cpus // 4), "socket": socket, "node": socket}


def utilization(cpu: int, second: int) -> float:
    """A daily wave, with one second in which CPU 1 is full."""
    wave = 1 + math.sin(second / 9000 + cpu / 40)
    return 100 if (cpu, second) == (1, 7) else round(wave * (3 + cpu * 7 % 23), 3)


def figures(util: float) -> str:
    return f'"state":"ok","util":{util},"task":{util},"irq":0,"steal":0,"max_gap_us":50'


def recording(cpus: int, seconds: int) -> Iterator[str]:
    described = [{"cpu": cpu} | place(cpu, cpus) for cpu in range(cpus)]
    header = {"type": "run", "version": 1, "set": "made-up", "interval": 1, "who": True}
    yield json.dumps(header | {"cpus": described}) + "\n"
    for second in range(seconds):
        if second % 60 in (0, 7, 8):
            utils = [utilization(cpu, second) for cpu in range(cpus)]
            rows = ",".join(f'{{"cpu":{cpu},{figures(x)}}}' for cpu, x in enumerate(utils))
            who = [{"kind": "task", "name": "server", "pid": 7, "cpu_pct": round(sum(utils), 3)}]
            rest = f'"all":{{{figures(round(sum(utils) / cpus, 3))}}},"cpus":[{rows}]'
            rest += f',"who":{json.dumps(who)}'
        yield f'{{"type":"interval","time":{START + second + 1},"elapsed":1,{rest}}}\n'
