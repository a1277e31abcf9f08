"""Counts test cases in the logs that Bazel's build events name, and prints the closing line."""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlparse

CASES = {
    "passed": r"^\[       OK \] |^PASSED ",
    "failed": r"^\[  FAILED  \] \w+$|^(?:FAILED|ERROR) \S+::",
}


def count(log: str, status: str) -> Counter[str]:
    """Reads cmocka's lines and pytest's short summary. A crash counts as one failure."""
    lines = log.splitlines()
    found = Counter({kind: len({x for x in lines if re.match(CASES[kind], x)}) for kind in CASES})
    for match in re.finditer(r"^SKIPPED \[(\d+)\] .*", log, re.MULTILINE):
        print(match[0])
        found["skipped"] += int(match[1])
    for line in lines:
        if line.startswith("RETRIED ") or re.match(r"\[  SKIPPED \] \w+$", line):
            print(line)
    found["skipped"] += len({x for x in lines if re.match(r"\[  SKIPPED \] \w+$", x)})
    if status != "PASSED" and not found["failed"]:
        found["failed"] = 1
    return found


def count_suite(path: Path) -> Counter[str]:
    total: Counter[str] = Counter()
    for event in map(json.loads, path.read_text().splitlines()):
        result = event.get("testResult", {})
        for output in result.get("testActionOutput", []):
            if output["name"] == "test.log":
                log = Path(unquote(urlparse(output["uri"]).path)).read_text(errors="replace")
                total += count(log, result["status"])
        if "completed" in event and not event["completed"].get("success"):
            total["failed"] += 1
    return total


def main() -> int:
    total: Counter[str] = Counter()
    for path in sys.argv[1:]:
        total += count_suite(Path(path))
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return int(total["failed"] > 0 or total["passed"] == 0)


if __name__ == "__main__":
    sys.exit(main())
