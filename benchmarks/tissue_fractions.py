"""Tissue fractions and brain extraction, beside N4 + Atropos and N4 + dipy.

usage: python -m benchmarks.tissue_fractions DATA [--peer-python PYTHON] [--cache FOLDER]
"""

import argparse
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scipy import ndimage

from benchmarks.tissue_peers import PEERS, peer_fractions
from benchmarks.tissue_scans import (
    degraded,
    mixed_from,
    scan,
    sliced,
    true_fractions,
    with_neck,
)
from swarmseg import tissue_fractions
from swarmseg.brain.simulated import simulated_head
from swarmseg.colony.scores import score

ATROPOS = "N4 + Atropos"
CORNERS = ((0, 0.4), (0.09, 0), (0.09, 0.4))
"""The noise and the bias at which Atropos runs too."""
OTHERS = ((0, 0), (0.03, 0.2), (0.05, 0.4), (0.07, 0.2))
OLD_SCANNER = {"noise": 0.03, "bias": 0.3, "thickness": 1.5, "power": 0.6}
PARTS = ("fractions", "noise", "extraction", "real", "memory")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*titles):
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def compare(title, volume, mask, truth, peers, arguments):
    start = time.process_time()
    found = tissue_fractions(volume, mask)
    own = np.stack([each[mask] for each in (found.csf, found.gm, found.wm)])
    results = {"swarmseg": (own, time.process_time() - start)}
    for name in peers:
        results[name] = peer_fractions(name, volume, mask, arguments.peer_python, arguments.cache)
    true = truth[:, mask]
    for name, (fractions, seconds) in results.items():
        rmse = np.sqrt(np.square(fractions - true).mean(axis=1))
        labels, true_labels = fractions.argmax(axis=0), true.argmax(axis=0)
        dice = [score(labels == label, true_labels == label).dice for label in range(3)]
        triples = (", ".join(f"{each:.3f}" for each in triple) for triple in (rmse, dice))
        row(title, name, *triples, f"{seconds:.1f}")


def extraction(title, head, mask):
    """The head as it is, and in three harder forms."""
    cases = {
        "as it is": (head, mask),
        "with a neck, in a wide field": with_neck(head, mask),
        "from an old scanner": (degraded(head, **OLD_SCANNER), sliced(mask, 1, 1.5) > 0.5),
        "4 mm slices, 60% bias": (degraded(head, 0.02, 0.6, 4, 0), sliced(mask, 0, 4) > 0.5),
    }
    for name, (volume, truth) in cases.items():
        row(title, name, f"{score(tissue_fractions(volume).mask, truth).dice:.3f}")


def real_scan(brain):
    """Colin27 has no true fractions, so each harder form is held against the scan's own result."""
    plain, mask = tissue_fractions(brain), brain.array > 0
    row("As it is", "", *(f"{plain.volumes_ml[tissue]:.0f}" for tissue in ("csf", "gm", "wm")))
    tight = ndimage.binary_opening(mask & (plain.csf < 0.5))
    cases = {
        "1.5 mm coronal slices": ({"thickness": 1.5}, mask),
        "From an old scanner": (OLD_SCANNER, mask),
        "From an old scanner, with no CSF in the mask": (OLD_SCANNER, tight),
    }
    for title, (changes, own) in cases.items():
        found = tissue_fractions(degraded(brain, **changes), sliced(own, 1, 1.5) > 0.5)
        dice = score(found.wm > 0.5, sliced(plain.wm, 1, 1.5) > 0.5).dice
        row(
            title, f"{dice:.3f}", *(f"{found.volumes_ml[each]:.0f}" for each in ("csf", "gm", "wm"))
        )


def peak_gigabytes(data):
    found = tissue_fractions(scan(data, "brainweb/t1_1mm"))
    _ = found.csf, found.gm, found.wm
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def measure(arguments):
    data, parts = arguments.data, arguments.only
    if "memory" in parts:  # First, since a child starts from its parent's peak.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(f"Peak memory, whole head: {pool.submit(peak_gigabytes, data).result():.2f} GB")
    tissue_fractions(simulated_head().volume)  # Loads the compiled kernels.
    (truth, mask), t1 = true_fractions(data), scan(data, "brainweb/t1_1mm")
    table("Image", "Method", "RMSE CSF, GM, WM", "Dice CSF, GM, WM", "CPU s")
    if "fractions" in parts:
        compare("BrainWeb T1", t1, mask, truth, PEERS, arguments)
    if "noise" in parts:
        for noise, bias in sorted(CORNERS + OTHERS):
            peers = [ATROPOS] if arguments.everywhere or (noise, bias) in CORNERS else []
            title = f"Noise {noise:.0%}, bias {bias:.0%}"
            compare(title, mixed_from(truth, noise, bias), mask, truth, peers, arguments)
    colin = scan(data, "colin27_brain")
    if "extraction" in parts:
        table("Head", "Form", "Dice")
        extraction("BrainWeb", t1, mask)
        extraction("Colin27", scan(data, "colin27_head"), colin.array > 0)
    if "real" in parts:
        table("Colin27", "WM Dice", "CSF ml", "GM ml", "WM ml")
        real_scan(colin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer-python", default=sys.executable, help="one with antspyx and dipy")
    parser.add_argument("--cache", type=Path, help="keeps the peers' results for the next run")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--everywhere", action="store_true", help="Atropos at every noise and bias")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        arguments.cache = arguments.cache or Path(folder)
        arguments.cache.mkdir(parents=True, exist_ok=True)
        measure(arguments)


if __name__ == "__main__":
    main()
