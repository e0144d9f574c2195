"""The work of `swarmseg grow`, apart from its options so that `--help` need not import it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from swarmseg.cli.grow import Anthills
from swarmseg.cli.terminal import is_interrupt, progress_bar, say, silence_decoders
from swarmseg.colony.growing import grow_job
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.results import ColonyRecord, Growth
from swarmseg.errors import InputError
from swarmseg.images.grids import on_grid_of
from swarmseg.images.volume import Volume, cut
from swarmseg.images.volume_reading import read_volume
from swarmseg.images.window import Window
from swarmseg.study.anthills import read_anthills, voxel_at
from swarmseg.study.growths import check_destinations, is_someone_elses, save_growth

_FAILED = 1
_NOT_TO_BE_TRUSTED = 3


def grow_and_save(
    path: Path,
    spacing: Sequence[float] | None,
    anthills: Anthills,
    guides: dict[str, Path],
    mask: Path,
    pheromone: Path | None,
    parameters: GrowParameters,
    seed: int,
    overwrite: bool,
) -> int:
    """Return the exit status."""
    silence_decoders()
    try:
        volume = read_volume(path, spacing)
        check_destinations(volume, mask, pheromone, guides=guides)
        for output in filter(None, (mask, pheromone)):
            if is_someone_elses(output) and not overwrite:
                raise InputError(
                    f"{output} is not a result of swarmseg; choose another name or give --overwrite"
                )
        voxels, labels = _placed(anthills, volume)
        arrays = {
            role: on_grid_of(volume, read_volume(file, spacing)) for role, file in guides.items()
        }
        with progress_bar(1) as bar:
            job = grow_job(volume, voxels, parameters, seed=seed, labels=labels, **arrays)
            growth = bar.follow(job, 0)
        save_growth(growth, mask, pheromone, guides=guides)
    except InputError as error:
        say(f"Error: {error}", is_error=True)
        return _FAILED
    except OSError as error:
        say(f"Error: cannot write {error.filename or mask}: {error.strerror}", is_error=True)
        return _FAILED
    except SystemError as error:
        if is_interrupt(error):
            raise KeyboardInterrupt from None
        raise
    _report(growth)
    say(f"The mask is in {mask}")
    if growth.warning:
        say(f"Warning: {growth.warning}", is_error=True)
        return _NOT_TO_BE_TRUSTED
    return 0


def _placed(anthills: Anthills, volume: Volume) -> tuple[list[Any], list[int]]:
    if volume.frame.shape[0] > 1 and any(len(voxel) < 3 for voxel in anthills.voxels):
        raise InputError("the image is 3D, so --anthill takes three numbers: Z,Y,X")
    voxels = [(0, *voxel)[-3:] for voxel in anthills.voxels]
    voxels += [voxel_at(point, volume) for point in anthills.points]
    labels = [1] * len(voxels)
    if anthills.file:
        saved_voxels, saved_labels = read_anthills(anthills.file, volume)
        voxels, labels = [*voxels, *saved_voxels], [*labels, *saved_labels]
    return voxels, list(range(1, len(voxels) + 1)) if anthills.are_separate else labels


def _report(growth: Growth) -> None:
    volume, has_rivals = growth.volume, len(growth.voxels) > 1
    for colony in growth.colonies:
        which = f", label {colony.label}" if has_rivals else ""
        say(f"Anthill {_place(colony, volume)}{which}. Rule: {colony.rule}")
    for label, count in growth.voxels.items():
        measure = "Volume" if len(volume.shape) == 3 else "Area"
        say(f"{measure}{f' of label {label}' if has_rivals else ''}: {_size(count, volume)}")
    if volume.spacing is None:
        axes = ",".join("ZYX"[-len(volume.shape) :])
        say(f"The file has no real spacing. For a size in mm, give --spacing {axes}")


def _place(colony: ColonyRecord, volume: Volume) -> str:
    """In the forms that the options take, to be pasted."""
    axes = len(volume.shape)
    words = f"{','.join(map(str, colony.anthill[-axes:]))} ({','.join('zyx'[-axes:])})"
    if volume.spacing:
        point = volume.to_patient(colony.anthill).round(6) + 0.0
        words += f" = {','.join(f'{mm:.6g}' for mm in point)} mm (x,y,z; LPS)"
    return f"{words}, intensity {cut(volume.array, Window.around(colony.anthill)).item():.6g}"


def _size(count: int, volume: Volume) -> str:
    pieces, unit = ("voxels", "mm³") if len(volume.shape) == 3 else ("pixels", "mm²")
    if volume.spacing is None:
        return f"{count} {pieces}"
    size = count * float(volume.voxel_sides.prod())
    return f"{size:{'.1f' if size >= 100 else '.4g'}} {unit} ({count} {pieces})"
