"""check_docs.py ROOT: runs the manual's `sh` blocks, and checks its links and property tables. Prints TAP."""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

INHERITED = {"name", "parent"}
COLOURS = {"opaque black": "0xff000000", "black": "0xff000000"}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass
class Property:
    default: str
    writable: bool


def inspect(what):
    return subprocess.run(
        ["gst-inspect-1.0", what], env={**os.environ, "LC_ALL": "C"}, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def real_properties(element):
    listing = inspect(element).split("Element Properties:")[1]
    properties = {}
    for name, text in re.findall(r"^  ([\w-]+) *: .*\n((?: {8}.*\n)+)", listing, re.MULTILINE):
        # An enum prints its number and then its nick. A list prints no default when it is empty.
        default = re.search(r'Default: *(?:-?\d+, )?"?(.*?)"? *$', text, re.MULTILINE)
        value = default[1] if default else ""
        writable = "writable" in re.search(r"flags: (.*)", text)[1]
        properties[name] = Property("none" if value.strip("<> ") in ("", "null") else value, writable)
    return {name: value for name, value in properties.items() if name not in INHERITED}


def documented_properties(page):
    defaults = {}
    for table in re.findall(r"^\| property \| default \|.*\n.*\n((?:\|.*\n)+)", page.read_text(), re.MULTILINE):
        for row in table.splitlines():
            names, values = ([item.strip(" `") for item in cell.split(",")] for cell in row.split("|")[1:3])
            defaults.update(zip(names, values * len(names) if len(values) == 1 else values, strict=True))
    return defaults


def comparable(value):
    value = COLOURS.get(value, value)
    try:
        return float.fromhex(value) if value.startswith("0x") else float(value)
    except ValueError:
        return value


def table_faults(docs, element):
    real = real_properties(element)
    documented = documented_properties(docs / "elements.md") | documented_properties(docs / f"{element}.md")
    yield from (f"{name} is not documented" for name in real.keys() - documented.keys())
    yield from (f"{name} does not exist" for name in documented.keys() - real.keys())
    for name in real.keys() & documented.keys():
        default = real[name].default if real[name].writable else "read-only"
        if comparable(default) != comparable(documented[name]):
            yield f"{name} is {default}, not {documented[name]}"


def block_faults(script):
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run(
            ["timeout", "120", "bash", "-euo", "pipefail", "-c", script],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    # GLib only prints these, for a property's value that is out of range for instance.
    if result.returncode != 0 or re.search(r"-(WARNING|CRITICAL) \*\*", result.stdout):
        yield f"exit status {result.returncode}\n{result.stdout}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def link_faults(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        if not target.exists():
            yield f"there is no {path}"
        elif anchor and anchor not in anchors(target):
            yield f"{target.name} has no heading #{anchor}"


def checks(root):
    elements = re.findall(r"^  (\w+): ", inspect("cudafft"), re.MULTILINE)
    assert elements, "the plugin lists no elements"
    for element in elements:
        yield f"the properties of {element}", partial(table_faults, root / "docs", element)
    for page in sorted([*root.glob("*.md"), *root.glob("docs/*.md"), *root.glob("examples/*.md")]):
        name, text = page.relative_to(root), page.read_text()
        yield f"the links in {name}", partial(link_faults, page)
        for block in FENCE.finditer(text):
            if block[1] == "sh":
                line = text.count("\n", 0, block.start()) + 1
                yield f"the commands at {name}:{line}", partial(block_faults, block[2])


def main():
    every = list(checks(Path(sys.argv[1])))
    print(f"1..{len(every)}")
    for number, (title, find_faults) in enumerate(every, 1):
        try:
            faults = sorted(find_faults())
        except (OSError, ValueError) as error:
            faults = [str(error)]
        print(f"{'not ok' if faults else 'ok'} {number} - {title}", flush=True)
        for fault in faults:
            print(f"{title}: {fault}", file=sys.stderr)


if __name__ == "__main__":
    main()
