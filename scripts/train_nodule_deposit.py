"""Train the networks behind the nodule preset's deposit. It needs PyTorch.

usage: python -m scripts.train_nodule_deposit DATA [--folds N] [--steps N]

It prints the Dice of the clicks in index.csv with each fold of patients left out of training in
turn, and then writes the weights fitted to all. `--folds 0` skips the cross-validation.
"""

import argparse
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from torch.nn import functional

from benchmarks.outlined_nodules import FOLDERS, Nodule, cropped_nodules, summary, whole_scans
from scripts import nodule_lessons as lessons
from scripts.nodule_lessons import Lesson, Specimen
from swarmseg import grow
from swarmseg.colony.presets import nodule
from swarmseg.colony.presets.nodule.network import BLOCKS, FORMAT_VERSION, WEIGHTS_PATH, Network
from swarmseg.colony.presets.nodule.rays import CELL_VOLUMES
from swarmseg.colony.scores import score
from swarmseg.images.window import Window

BATCH, STEPS = 6, 2400
CELL_FEATURES, VOXEL_FEATURES, STATE, MESSAGES, OUTLINE, HIDDEN = 11, 8, 24, 48, 8, 32
LAYERS = {
    "cells": (STATE, CELL_FEATURES),
    **{f"send{block}": (MESSAGES, STATE) for block in range(BLOCKS)},
    **{f"receive{block}": (STATE, MESSAGES) for block in range(BLOCKS)},
    "outline": (OUTLINE, STATE),
    "voxels": (HIDDEN, OUTLINE + VOXEL_FEATURES),
    "hidden": (HIDDEN, HIDDEN),
    "verdict": (1, HIDDEN),
}
SHARES = {"large": 0.44, "varied": 0.18, "small": 0.2, "masses": 0.07, "chest": 0.11}
"""How often each kind of specimen is drawn."""
CHEST_PIECES, CHEST_RADIUS = 20, 36
"""So many pieces of each whole scan, reaching so many mm, show what is not a nodule."""


def specimens(data: Path, nodules: dict[str, list[Nodule]]) -> dict[str, list[Specimen]]:
    rng = np.random.default_rng(0)
    large, small = (
        [lessons.specimen(each.case, each.volume, each.truth) for each in nodules[folder]]
        for folder in FOLDERS
    )
    varied = [vary(one, rng) for one in large for vary in (lessons.thickened, lessons.hollowed)]
    chest = []
    for case, volume, truth in whole_scans(data):
        shape = np.array(volume.shape)
        for voxel in rng.integers(0.2 * shape, 0.8 * shape, (CHEST_PIECES, 3)):
            piece = Window.around(voxel).grown(CHEST_RADIUS // volume.voxel_sides)
            piece = piece.clipped(volume.frame)
            if not truth[piece.slices].any():
                chest.append(lessons.specimen(case, volume, truth, piece))
    masses = [mass for piece in 4 * lungs_of(chest) if (mass := lessons.with_a_mass(piece, rng))]
    return {"large": large, "varied": varied, "small": small, "masses": masses, "chest": chest}


def lungs_of(chest: list[Specimen]) -> list[Specimen]:
    return [piece for piece in chest if np.median(piece.image) < -0.5]


def curriculum(kinds: dict[str, list[Specimen]], rng: np.random.Generator) -> Iterator[Lesson]:
    lungs = lungs_of(kinds["chest"])
    while True:
        kind = rng.choice(list(SHARES), p=list(SHARES.values()))
        one = kinds[kind][rng.integers(len(kinds[kind]))]
        if kind == "chest" or rng.random() < 0.05:
            if (click := lessons.click_beside(one, rng)) is not None:
                yield lessons.lesson(one, click, rng, is_on_nodule=False)
        else:
            surroundings = lungs[rng.integers(len(lungs))] if rng.random() < 0.4 else None
            yield lessons.lesson(one, lessons.click_on(one, rng), rng, True, surroundings)


def misfit(log_odds: torch.Tensor, truth: torch.Tensor, sizes: torch.Tensor) -> torch.Tensor:
    """Cross-entropy where `sizes` is not 0, plus the soft Dice loss of lessons with a nodule."""
    log_odds, truth, sizes = (each.flatten(1) for each in (log_odds, truth, sizes))
    entropy = functional.binary_cross_entropy_with_logits(log_odds, truth, (sizes > 0).float())
    chance = log_odds.sigmoid()
    dice = 2 * (chance * truth * sizes).sum(1) / ((chance + truth) * sizes).sum(1).clip(min=1e-3)
    return 2 * entropy + ((1 - dice) * truth.any(1)).mean()


def loss_on(network: Network, batch: list[Lesson]) -> torch.Tensor:
    stacked = Lesson(*(torch.from_numpy(np.stack(field)) for field in zip(*batch, strict=True)))
    with torch.autocast("cpu", torch.bfloat16):
        outline = network.outline(stacked.cell_features.transpose(0, 1)).float()
    first_cells = CELL_VOLUMES.size * torch.arange(len(batch))[:, None, None]
    around = outline.flatten(1).index_select(1, (stacked.cells + first_cells).flatten())
    at_voxels = (around.reshape(-1, *stacked.cells.shape) * stacked.cell_weights).sum(-1)
    log_odds = network.settle(
        at_voxels, stacked.textures.transpose(0, 1), stacked.positions.transpose(0, 1)
    )
    # Weighing cells by their area keeps the few large outer ones from drowning the rest.
    areas = stacked.is_in_frame * torch.from_numpy(np.float32(CELL_VOLUMES ** (2 / 3)))
    return misfit(outline[0], stacked.cell_truth, areas) + misfit(
        log_odds, stacked.voxel_truth, torch.ones_like(log_odds)
    )


def trained(kinds: dict[str, list[Specimen]], steps: int) -> Network:
    torch.manual_seed(0)
    weights = {}
    for name, (outputs, inputs) in LAYERS.items():
        gain = 0.4 if name.startswith(("receive", "verdict")) else 1.0
        weights[name] = (gain * torch.randn(outputs, inputs) / inputs**0.5).requires_grad_()
        weights[f"{name}_bias"] = torch.zeros(outputs, requires_grad=True)
    matrices = [weights[name] for name in LAYERS]
    biases = [weights[f"{name}_bias"] for name in LAYERS]
    optimizers = [
        torch.optim.Muon(matrices, lr=0.012, weight_decay=0.03, momentum=0.9),
        torch.optim.Adam(biases, lr=0.004),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / 30, 1 - step / steps))
        for each in optimizers
    ]
    network = Network(weights, torch, torch.relu)
    course = curriculum(kinds, np.random.default_rng(0))
    for _ in range(steps):
        loss_on(network, list(islice(course, BATCH))).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    return Network({name: weight.detach().numpy() for name, weight in weights.items()})


def dice_by(network: Network, nodules: list[Nodule]) -> list[float]:
    with patch.object(nodule, "packaged_network", return_value=network):
        masks = [grow(each.volume, [each.click], preset="nodule").mask for each in nodules]
    return [score(mask, each.truth).dice for mask, each in zip(masks, nodules, strict=True)]


def fold_of(case: str, folds: int) -> int:
    return zlib.crc32(case.encode()) % folds


def cross_validate(
    kinds: dict[str, list[Specimen]], nodules: dict[str, list[Nodule]], folds: int, steps: int
) -> None:
    dice = {folder: [] for folder in nodules}
    for fold in range(folds):
        others = {
            kind: [one for one in every if fold_of(one.case, folds) != fold]
            for kind, every in kinds.items()
        }
        network = trained(others, steps)
        for folder, every in nodules.items():
            dice[folder] += dice_by(network, [n for n in every if fold_of(n.case, folds) == fold])
            print(f"{fold + 1} of {folds} folds, {folder}: {summary(dice[folder])}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    nodules = {folder: list(cropped_nodules(arguments.data, folder)) for folder in FOLDERS}
    kinds = specimens(arguments.data, nodules)
    cross_validate(kinds, nodules, arguments.folds, arguments.steps)
    np.savez(WEIGHTS_PATH, format_version=FORMAT_VERSION, **trained(kinds, arguments.steps).weights)


if __name__ == "__main__":
    main()
