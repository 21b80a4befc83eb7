"""Judges one program of tests/cases by the rule of its folder; see tests/README.md."""
import csv
import json
import re
import shlex
import tempfile
import unittest
from pathlib import Path
from typing import Any

from support import CASES, Done, execute, has_feature

WARNINGS = {"api-error", "leak", "missing-sync"}
DURATION = "gpu__time_duration.sum"
DURATION_FACTOR = 2
CLEAR_LEAD = 1.5
COUNTERS = [name.format(direction) for direction in ("ld", "st") for name in (
    "l1tex__t_requests_pipe_lsu_mem_global_op_{}.sum",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_{}.sum",
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{}.sum",
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{}.sum")]

Record = dict[str, Any]
Launch = tuple[dict[str, str], dict[str, float]]  # the GPU's row, and our metrics


def measured(row: dict[str, str], name: str) -> tuple[int, int]:
    low, _, high = row[name].partition("..")
    return int(low), int(high or low)


class Case(unittest.TestCase):
    def __init__(self, source: Path) -> None:
        super().__init__(f"judge_{source.parent.name}")
        self.source = source
        self.text = source.read_text(errors="replace")

    def id(self) -> str:
        return str(self.source.relative_to(CASES.parent))

    def marked(self, name: str) -> list[str]:
        """The words after each `// NAME:` that begins a line."""
        return shlex.split(" ".join(re.findall(rf"^// {name}: (.*)", self.text, re.M)))

    def setUp(self) -> None:
        for feature in self.marked("needs"):
            if not has_feature(feature):
                self.skipTest(f"{feature} is not installed")
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.program = Path(folder.name, self.source.stem)
        self.build()

    def build(self, *flags: str) -> None:
        done = execute("cusim-cc", *self.marked("flags"), *flags, self.source, "-o", self.program,
                       env={"CUSIM_OPTIONS": shlex.join(self.marked("options"))})
        self.assertEqual(done.returncode, 0, done.stderr)

    def simulate(self, *options: str) -> tuple[Done, Record]:
        path = self.program.with_suffix(".json")
        path.unlink(missing_ok=True)
        done = execute("cusim", "run", "--json", path, *self.marked("options"), *options,
                       self.program)
        self.assertTrue(path.exists(), f"no record was written\n{done.stderr}")
        return done, json.loads(path.read_text())

    def assert_output(self, done: Done) -> None:
        self.assertEqual(done.stdout.splitlines(),
                         self.source.with_suffix(".out").read_text().splitlines(),
                         f"{done.args}\n{done.stderr}")

    def assert_correct(self, *options: str) -> Record:
        done, record = self.simulate(*options)
        self.assertEqual((done.returncode, record["findings"]), (0, []), done.stderr)
        self.assert_output(done)
        return record

    def judge_behaviour(self) -> None:
        done, record = self.simulate()
        self.assert_output(done)
        if not self.source.name.startswith("api_"):  # those misuse the API on purpose
            self.assertLessEqual({f["kind"] for f in record["findings"]}, WARNINGS, done.stderr)
        self.assert_output(self.simulate("--no-check")[0])

    def judge_clean(self) -> None:
        self.assert_correct()

    def judge_bugs(self) -> None:
        expected = {(kind, number) for number, line in enumerate(self.text.splitlines(), 1)
                    for kind in re.findall(r"// expect: ([\w-]+)", line)}
        done, record = self.simulate()
        found = {(finding["kind"], place["line"]) for finding in record["findings"]
                 for place in finding["locations"] if place["file"].endswith(self.source.name)}
        self.assertTrue(expected & found, f"expected one of {sorted(expected)}\n{done.stderr}")
        self.build("-DFIXED")
        self.assert_correct()

    def judge_replay(self) -> None:
        def outcome(seed: int, jobs: int) -> tuple[str, Any]:
            done, record = self.simulate(f"--seed={seed}", f"--jobs={jobs}")
            return done.stdout, record["findings"]

        outcomes = [outcome(seed, 1) for seed in range(4)]
        self.assertGreater(len({output for output, _ in outcomes}), 1, "the seeds all agree")
        for seed, first in enumerate(outcomes):
            self.assertEqual(outcome(seed, 2 + seed), first, f"seed {seed} does not repeat")

    def launches(self) -> list[Launch]:
        ours = [launch["metrics"] for launch in self.assert_correct("--profile")["launches"]]
        with self.source.with_suffix(".h100.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))
        self.assertEqual(len(ours), len(rows), "the number of launches")
        return [pair for pair in zip(rows, ours) if pair[0]["launch"] not in self.marked("inexact")]

    def assert_near(self, names: list[str], below: float, above: float) -> list[Launch]:
        launches = self.launches()
        misses = [f"launch {row['launch']} {row['kernel']}: {name} is {ours[name]}, not {row[name]}"
                  for row, ours in launches for name in names for low, high in [measured(row, name)]
                  if not low * below <= ours[name] <= high * above]
        self.assertFalse(misses, "\n".join(misses))
        return launches

    def judge_patterns(self) -> None:
        self.assert_near(COUNTERS, 1, 1)

    def judge_textbook(self) -> None:
        self.assert_near(COUNTERS, 0.98, 1.02)

    def judge_timing(self) -> None:
        launches = self.assert_near([DURATION], 1 / DURATION_FACTOR, DURATION_FACTOR)
        for fast_row, fast in launches:
            for slow_row, slow in launches:
                if measured(fast_row, DURATION)[1] * CLEAR_LEAD <= measured(slow_row, DURATION)[0]:
                    self.assertLess(fast[DURATION], slow[DURATION],
                                    f"launches {fast_row['launch']} and {slow_row['launch']}")
