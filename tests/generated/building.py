"""Runs the tools that generated programs need."""
import os
import subprocess
from pathlib import Path
from typing import Any, Sequence

from cli.support import Word, execute

TIME_LIMIT = 600  # seconds, for a step on a whole batch
HOST_FLAGS = ["-x", "c++", "-std=c++20", "-w", "-Wno-narrowing", "-ffp-contract=off", "-pthread"]


class Failure(Exception):
    def __init__(self, text: str, suspects: Sequence[int] = ()) -> None:
        super().__init__(text)
        self.suspects = suspects  # seeds


def output_of(*command: Word, **options: Any) -> list[str]:
    try:
        done = execute(*command, timeout=TIME_LIMIT, **options)
    except subprocess.TimeoutExpired as error:
        raise Failure(str(error)) from None
    if done.returncode:
        raise Failure(f"{' '.join(done.args)} ended with {done.returncode}\n{done.stderr[:3000]}")
    return done.stdout.splitlines()


def build_for_host(source: str, folder: Path) -> Path:
    compiler = os.environ.get("REFERENCE_CXX", "g++").split()
    output_of(*compiler, *HOST_FLAGS, "-", "-o", folder / "host", stdin=source)
    return folder / "host"
