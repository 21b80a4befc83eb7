#!/usr/bin/env python3
"""Fails if the given folders, or any below them, include each other in a circle."""
import graphlib
import re
import subprocess
import sys
from pathlib import Path

USER_HEADERS = "runtime/include"  # one library, laid out as NVIDIA's is


def includes(roots: list[str]) -> dict[Path, dict[Path, str]]:
    """For each folder, the others that it includes, with a line that does so."""
    edges: dict[Path, dict[Path, str]] = {}
    listing = subprocess.check_output(
        ["git", "ls-files", "--", *roots, f":!{USER_HEADERS}"], text=True)
    for file in map(Path, listing.splitlines()):
        if file.suffix not in (".c", ".h", ".cpp", ".def"):
            continue
        for number, line in enumerate(file.read_text().splitlines(), 1):
            match = re.match(r'\s*#\s*include "(\S+/\S+)"', line)
            if match and (folder := Path(match[1]).parent) != file.parent:
                edges.setdefault(file.parent, {}).setdefault(folder, f"{file}:{number}: {line}")
    return edges


def main() -> int:
    edges = includes(sys.argv[1:])
    try:
        graphlib.TopologicalSorter(edges).prepare()
    except graphlib.CycleError as error:
        circle = error.args[1][::-1]
        print("folders include each other:", " -> ".join(map(str, circle)), file=sys.stderr)
        for includer, included in zip(circle, circle[1:]):
            print(edges[includer][included], file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
