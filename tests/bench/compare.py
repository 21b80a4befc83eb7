#!/usr/bin/env python3
"""Time the `cusim` on PATH beside its peers, on the same kernels, in one run.

    compare.py fast    [--need RATIO] [--floor RATIO] [WORKLOAD...]
    compare.py checked | check-cost | profile-cost    (same options)

fast          cusim --no-check against PoCL (kernels compiled to vector code), large size
checked       cusim with every check against Oclgrind's race and undefined-value checks, small size
check-cost    cusim with every check against cusim --no-check, large size
profile-cost  cusim --profile against cusim --no-check, large size

A ratio is the baseline's kernel time over ours, so higher is better. The two take turns, and
each keeps its best round. Exits 0 when the geometric mean reaches --need and none is under
--floor. Needs Debian's pocl-opencl-icd, ocl-icd-opencl-dev and oclgrind.
"""
import argparse
import csv
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 3
CONTESTS = {"fast": ("unchecked", "pocl", "large"), "checked": ("checked", "oclgrind", "small"),
            "check-cost": ("checked", "unchecked", "large"),
            "profile-cost": ("profiled", "unchecked", "large")}


def command(runner: str, name: str, size: str, opencl_host: Path) -> list:
    source, twin = HERE / f"{name}.cu", HERE / f"{name}.cl"
    return {"unchecked": ["cusim", "run", "--no-check", source, "--", size],
            "checked": ["cusim", "run", source, "--", size],
            "profiled": ["cusim", "run", "--profile", source, "--", size],
            "pocl": [opencl_host, twin, size],
            "oclgrind": ["oclgrind", "--data-races", "--uninitialized", opencl_host, twin, size],
            }[runner]


def kernel_seconds(words: list) -> float:
    try:
        done = subprocess.run(words, capture_output=True, text=True, timeout=600)
    except (OSError, subprocess.TimeoutExpired) as error:
        sys.exit(str(error))
    last = done.stdout.split()[-2:]
    if done.returncode or last[-1:] != ["ok"]:
        sys.exit(f"{done.stderr[-300:]}\nfailed: {' '.join(map(str, words))}")
    return float(last[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("contest", choices=CONTESTS)
    parser.add_argument("workloads", nargs="*")
    parser.add_argument("--need", type=float, default=0, metavar="RATIO")
    parser.add_argument("--floor", type=float, default=0, metavar="RATIO")
    args = parser.parse_intermixed_args()
    *runners, size = CONTESTS[args.contest]
    with (HERE / "sizes.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t")
                if not args.workloads or row["workload"] in args.workloads]
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        opencl_host = Path(scratch, "opencl_host")
        subprocess.run(["cc", "-O2", HERE / "opencl_host.c", "-o", opencl_host, "-lOpenCL", "-lm"],
                       check=True)
        print(f"{'workload':14}{runners[0] + ' s':>14}{runners[1] + ' s':>14}{'ratio':>10}")
        for row in rows:
            commands = [command(runner, row["workload"], row[size], opencl_host)
                        for runner in runners]
            rounds = [[kernel_seconds(words) for words in commands] for _ in range(ROUNDS)]
            ours, baseline = map(min, zip(*rounds))
            ratios.append(baseline / ours)
            print(f"{row['workload']:14}{ours:14.4f}{baseline:14.4f}{ratios[-1]:10.2f}", flush=True)
    mean = statistics.geometric_mean(ratios)
    print(f"{args.contest}: geometric mean {mean:.2f}, lowest {min(ratios):.2f}")
    return 0 if mean >= args.need and min(ratios) >= args.floor else 1


if __name__ == "__main__":
    sys.exit(main())
