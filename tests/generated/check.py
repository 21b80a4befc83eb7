"""Builds a batch of generated programs with cusim and with the host's compiler, and compares."""
import json
import re
import shutil
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, Sequence

from . import kernels, programs
from .building import Failure, build_for_host, output_of

Mode = tuple[list[str], dict[str, str]]  # options, and the environment

CHECKED: Mode = (["--jobs=1"], {})
UNCHECKED: Mode = (["--no-check", "--jobs=1"], {})
EVERY_MODE: list[Mode] = [
    CHECKED, UNCHECKED, (["--profile"], {}), (["--seed=7"], {}), (["--jobs=3"], {}),
    (["--no-check", "--seed=11"], {}), (["--no-check", "--jobs=3"], {}),
    (["--executor=reference"], {}), (["--executor=reference", "--no-check"], {}),
    *((["--no-check"], {"CUSIM_VECTOR": name}) for name in ("portable", "avx2", "avx512"))]


@dataclass(frozen=True)
class Family:
    source: Callable[[Sequence[int]], str]
    flags: Callable[[int], list[str]]  # for cusim-cc, from a batch's first seed
    modes: list[Mode]
    batch: int  # programs in one file
    quick: int  # programs in the suite
    needs: str = ""


FAMILIES = {
    "kernels": Family(kernels.source, lambda _: ["-fmad=false"], EVERY_MODE, 100, 100),
    "programs": Family(programs.source, programs.flags, [CHECKED, UNCHECKED], 50, 20, "csmith"),
}


def simulate(program: Path, mode: Mode, expected: list[str]) -> None:
    """Each line that a program prints begins with its seed."""
    (options, settings), record = mode, program.with_suffix(".json")
    lines = output_of("cusim", "run", "--json", record, *options, program, env=settings)
    words = " ".join([*(f"{name}={word}" for name, word in settings.items()), *options])
    if findings := json.loads(record.read_text())["findings"]:
        raise Failure(f"with {words}: {findings[0]['message']}")
    if lines != expected:
        wrong = [(ours, right) for ours, right in zip(lines + [""], expected) if ours != right]
        raise Failure(f"with {words}, cusim and the host print {wrong[:5]}",
                      [int(right.split()[0]) for _, right in wrong])


class Batch(unittest.TestCase):
    def __init__(self, name: str, seeds: range) -> None:
        super().__init__("test_agreement")
        self.name, self.family, self.seeds = name, FAMILIES[name], seeds
        self.flags = self.family.flags(seeds[0])
        self.skipped_modes: set[str] = set()

    def id(self) -> str:
        return f"generated/{self.name}/{self.seeds[0]}-{self.seeds[-1]}"

    def compare(self, seeds: Sequence[int], folder: Path) -> None:
        source, program = folder / "batch.cu", folder / "simulated"
        source.write_text(self.family.source(seeds))
        expected = output_of(build_for_host(source.read_text(), folder))
        self.assertEqual({int(line.split()[0]) for line in expected}, set(seeds))
        output_of("cusim-cc", "-w", *self.flags, source, "-o", program)
        for mode in self.family.modes:
            try:
                simulate(program, mode, expected)
            except Failure as error:
                if not (refusal := re.search("CUSIM_VECTOR is .* does not have", str(error))):
                    raise
                self.skipped_modes.add(refusal[0])

    def failure(self, seeds: Sequence[int]) -> Optional[tuple[Sequence[int], str]]:
        """As few of the seeds as still fail, and how."""
        try:
            with tempfile.TemporaryDirectory() as folder:
                self.compare(seeds, Path(folder))
            return None
        except Failure as error:
            half = len(seeds) // 2
            parts = [error.suspects[:1], seeds[:half], seeds[half:]] if half else []
            return next(filter(None, map(self.failure, filter(None, parts))), (seeds, str(error)))

    def test_agreement(self) -> None:
        if self.family.needs and not shutil.which(self.family.needs):
            self.skipTest(f"{self.family.needs} is not installed")
        if failure := self.failure(self.seeds):
            seeds, text = failure
            path = Path(f"generated_{self.name}_{seeds[0]}.cu").resolve()
            path.write_text(self.family.source(seeds))
            self.fail(f"seed {', '.join(map(str, seeds))}: {text}\n"
                      f"To see it: cusim run {' '.join(self.flags)} {path}")


def batches(name: str, first: int, count: int) -> list[Batch]:
    size, end = FAMILIES[name].batch, first + count
    return [Batch(name, range(seed, min(seed + size, end))) for seed in range(first, end, size)]
