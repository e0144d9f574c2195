"""A run and its saving, for a worker thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from napari.layers import Layer

from napari_swarmseg.scans.dock import placement_of
from napari_swarmseg.scans.scene import Scene
from napari_swarmseg.scans.watching import Watcher
from swarmseg.brain.parameters import TissueParameters
from swarmseg.jobs import Job

if TYPE_CHECKING:
    from swarmseg.brain.results import TissueFractions


@dataclass(frozen=True, eq=False)
class Estimated:
    scene: Scene
    parts: TissueFractions
    recipe: dict[str, Any]
    mask_files: Sequence[Path]

    @property
    def is_in_mm(self) -> bool:
        return self.scene.voxel_mm3 is not None

    def save(self, folder: Path) -> Path:
        from swarmseg.study.scans.products import TISSUES
        from swarmseg.study.scans.saving import identity_of, save_outcome
        from swarmseg.study.tissues import outcome_of

        volume = self.scene.volume
        outcome = outcome_of(self.parts, identity_of(volume), self.recipe, self.is_in_mm)
        return save_outcome(outcome, TISSUES, volume, folder, self.mask_files).path


def estimating(
    scene: Scene,
    masks: tuple[Layer | None, Layer | None],
    anthills: Mapping[str, Sequence[Sequence[float]]],
    parameters: TissueParameters,
    seed: int,
    watcher: Watcher,
) -> Job[Estimated]:
    """`masks` are the brain and the lesions. It takes what it needs from the layers now."""
    on_grid = [None if layer is None else scene.on_grid(layer) for layer in masks]
    files = [Path(layer.source.path) for layer in masks if layer is not None and layer.source.path]
    placement = placement_of(scene)

    def job() -> Job[Estimated]:
        from swarmseg.brain.masks import brain_mask, lesion_mask
        from swarmseg.brain.pipeline import tissue_fractions_job
        from swarmseg.study.scans.identity import fingerprint
        from swarmseg.study.tissues import LESIONS, MASK, recipe_of

        mask, lesions = (
            read and as_mask(read(), scene.volume)
            for read, as_mask in zip(on_grid, (brain_mask, lesion_mask), strict=True)
        )
        recipe = recipe_of(parameters, seed, anthills) | placement
        for role, array in (MASK, mask), (LESIONS, lesions):
            if array is not None:
                recipe[role] = fingerprint(np.packbits(array).tobytes())
        parts = yield from watcher.watch(
            tissue_fractions_job(
                scene.volume, mask, seed, parameters=parameters, lesions=lesions, anthills=anthills
            )
        )
        _ = parts.voxels
        return Estimated(scene, parts, recipe, files)

    return job()
