"""Save what colonies found: the mask, a record of the run, and on request the pheromone map."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from swarmseg.atomic import write_atomically
from swarmseg.colony.results import Growth
from swarmseg.errors import InputError
from swarmseg.images.volume import Volume
from swarmseg.images.volume_writing import check_destination, is_same_file, write_volume

FORMAT_VERSION = 1
RECORD_SUFFIX = ".swarmseg.json"


def save_growth(
    growth: Growth,
    mask_path: str | os.PathLike[str],
    pheromone_path: str | os.PathLike[str] | None = None,
    *,
    guides: Mapping[str, Path] | None = None,
) -> Path:
    """Write the labels on the volume's grid, and return the path of the record beside them.

    `guides` are the files that served as "habitat", "barrier" or "deposit". The record names
    them, and they are never overwritten.
    """
    guides = guides or {}
    check_destinations(growth.volume, mask_path, pheromone_path, guides=guides)
    mask = write_volume(mask_path, growth.labels, growth.volume)
    text = json.dumps(_described(growth, guides), indent=2, default=lambda number: number.item())
    write_atomically(_record_of(mask), f"{text}\n".encode())
    if pheromone_path is not None:
        pheromone = write_volume(pheromone_path, growth.pheromone, growth.volume)
        write_atomically(_record_of(pheromone), f"{text}\n".encode())
    return _record_of(mask)


def is_someone_elses(path: Path) -> bool:
    """Whether there is a file here that no earlier run has written, such as another scan."""
    path = path.expanduser()
    return path.is_file() and path.stat().st_size > 0 and not _record_of(path).exists()


def check_destinations(
    volume: Volume,
    mask_path: str | os.PathLike[str],
    pheromone_path: str | os.PathLike[str] | None = None,
    *,
    guides: Mapping[str, Path] | None = None,
) -> None:
    """Raise before a run the `InputError` that `save_growth` would raise after it."""
    taken = dict(guides or {})
    for role, given, dtype in ("mask", mask_path, np.uint8), ("map", pheromone_path, np.float32):
        if given is None:
            continue
        path = check_destination(given, volume, dtype)
        for other_role, other in taken.items():
            if is_same_file(path, other):
                raise InputError(f"{path.name}: that is the {other_role}; choose another name")
        taken[role] = path


def _record_of(path: Path) -> Path:
    return path.with_name(path.name + RECORD_SUFFIX)


def _described(growth: Growth, guides: Mapping[str, Path]) -> dict[str, Any]:
    """The image goes by its grid, because a scan's name is often its patient's."""
    volume, volumes = growth.volume, growth.volumes_mm3 or {}
    return {
        "format_version": FORMAT_VERSION,
        "version": growth.version,
        "seed": growth.seed,
        "parameters": growth.parameters.model_dump(mode="json"),
        "image": {"shape": volume.shape, "spacing_mm": volume.spacing},
        "guides": {role: path.name for role, path in guides.items()},
        "anthills": [
            {
                "voxel": colony.anthill,
                "mm": volume.to_patient(colony.anthill).tolist() if volume.spacing else None,
                "label": colony.label,
                "rule": colony.rule,
                "ran_away": colony.ran_away,
            }
            for colony in growth.colonies
        ],
        "labels": [
            {"label": label, "voxels": count, "volume_mm3": volumes.get(label)}
            for label, count in growth.voxels.items()
        ],
        "warning": growth.warning,
    }
