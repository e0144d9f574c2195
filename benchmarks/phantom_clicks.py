"""Sensitivity and contamination on the phantoms, and the speed of the ants' kernel.

usage: python -m benchmarks.phantom_clicks [--clicks N]
"""

import argparse
import time

import numpy as np

from benchmarks.click_peers import beside, random_clicks
from swarmseg import Volume, grow
from swarmseg.colony.phantoms import SHAPES, phantom
from swarmseg.colony.scores import score

NOISES = 0, 50, 200


def saturated(volume: Volume, click: tuple[int, ...]) -> np.ndarray:
    """The other end of the published model's curve: only the voxels at the ceiling."""
    return grow(volume, [click], preset="published", threshold=1).mask


def accuracy(noise: float, clicks: int) -> None:
    """Over every shape, with new noise for each click."""
    print(f"σ {noise}: S mean and lowest, C mean and highest, median time")
    for title, method in (beside("default") | {"published, saturated": saturated}).items():
        scores, seconds = [], []
        for name in SHAPES:
            for seed, click in enumerate(random_clicks(phantom(name).truth, clicks, seed=100), 100):
                made = phantom(name, noise=noise, seed=seed)
                start = time.perf_counter()
                mask = method(made.volume, click)
                seconds.append(time.perf_counter() - start)
                scores.append(score(mask, made.truth))
        s, c, _ = np.transpose(scores)
        print(
            f"  {title:26} S {s.mean():.4f} {s.min():.4f}  C {c.mean():.4f} {c.max():.4f}"
            f" {np.median(seconds):6.3f} s"
        )


def moves_a_second(preset: str) -> float:
    """Of the whole call, in a ball of a million voxels whose deposit is given."""
    ball = np.linalg.norm(np.indices((140,) * 3) - 70, axis=0) < 62
    rates = []
    for _ in range(3):
        start = time.perf_counter()
        grown = grow(Volume(ball), [(70, 70, 10)], preset=preset, deposit=ball)
        rates.append(grown.colonies[0].moves / (time.perf_counter() - start))
    return max(rates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clicks", type=int, default=10, help="for each shape")
    clicks = parser.parse_args().clicks
    for noise in NOISES:
        accuracy(noise, clicks)
    for preset in ("default", "published"):
        print(f"{preset}: {moves_a_second(preset) / 1e6:.1f} million moves a second")


if __name__ == "__main__":
    main()
