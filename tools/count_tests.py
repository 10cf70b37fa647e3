"""Adds up the cases in Meson's testlog.json files, where a whole test program counts as one."""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def cases(output: str, succeeded: bool) -> Counter[str]:
    """From doctest's summary or from TAP lines. A program that prints neither is one case."""
    count: Counter[str] = Counter()
    if summary := re.search(r"test cases: *\d+ \| *(\d+) passed \| *(\d+) failed \| *(\d+) skipped", output):
        count.update(dict(zip(("passed", "failed", "skipped"), map(int, summary.groups()), strict=True)))
    else:
        count.update("failed" if denied else "passed" for denied in re.findall(r"^(not )?ok \d", output, re.MULTILINE))
    # A crash, or a sanitizer's report at exit, fails a program whose cases all passed.
    if not count.total() or not (succeeded or count["failed"]):
        count["passed" if succeeded else "failed"] += 1
    return count


def main() -> None:
    total: Counter[str] = Counter()
    for log in sys.argv[1:]:
        for result in map(json.loads, Path(log).read_text().splitlines()):
            if result["result"] == "SKIP":
                total["skipped"] += 1
            else:
                total += cases(result["stdout"], result["result"] == "OK")
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")


if __name__ == "__main__":
    main()
