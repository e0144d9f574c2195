"""The throughput of `swarmseg locate` on one and two workers, and its memory over a long batch.

usage: python -m benchmarks.study_batch DATA [--images 100] [--long 1000]

Run it on an idle machine. Each batch is the whole command, from its start to its exit, on the real
sagittal sections over and over.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.enlarging import copy_images
from benchmarks.memory import Offspring
from swarmseg.study.names import find_images


class Run(NamedTuple):
    seconds: float
    peak: int
    """The most resident memory of all processes together, in bytes."""
    parent_seconds: float
    worker_seconds: float
    other_seconds: float
    """Processor time. That of other programs shows whether the machine was idle."""


def busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def run_batch(images: Path, out: Path, workers: int) -> Run:
    command = ["-m", "swarmseg", "locate", images, "--out", out, "--workers", str(workers)]
    start, busy_before = time.perf_counter(), busy_seconds()
    with Offspring() as offspring:
        process = subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL)
        if process.wait():
            sys.exit("the batch failed")
        seconds = time.perf_counter() - start
    spent = offspring.cpu_seconds
    others = busy_seconds() - busy_before - sum(spent.values())
    return Run(seconds, offspring.peak, spent.pop(process.pid), sum(spent.values()), others)


def report(title: str, count: int, run: Run) -> None:
    print(
        f"{title}, {count} images: {run.seconds:.1f} s, {count / run.seconds:.2f} images/s, "
        f"peak {run.peak / 1e6:.0f} MB; CPU: parent {run.parent_seconds:.1f} s, "
        f"workers {run.worker_seconds:.1f} s, other programs {run.other_seconds:.1f} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--images", type=int, default=100)
    parser.add_argument("--long", type=int, default=1000, help="0 leaves the long batch out")
    arguments = parser.parse_args()
    sections = list(find_images([arguments.data / "mouse" / "sagittal"]))
    print(f"{len(sections)} sections, {os.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as name:
        scratch, count = Path(name), arguments.images
        run_batch(copy_images(sections, 4, scratch / "few"), scratch / "compiled", 2)
        images = copy_images(sections, count, scratch / "short")
        report("One worker", count, one := run_batch(images, scratch / "one", 1))
        report("Two workers", count, two := run_batch(images, scratch / "two", 2))
        report("All done before", count, run_batch(images, scratch / "two", 2))
        print(f"Two workers give {one.seconds / two.seconds:.2f}× the throughput (target 1.7)")
        if count := arguments.long:
            images = copy_images(sections, count, scratch / "long")
            report("Two workers", count, long := run_batch(images, scratch / "many", 2))
            print(f"The long batch takes {long.peak / two.peak:.2f}× the memory (target: flat)")


if __name__ == "__main__":
    main()
