"""`swarmseg grow`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from swarmseg.cli.options import numbers_in, parameters_from, with_options_of
from swarmseg.colony.parameters import GrowParameters

_ANTHILLS = "Anthills"


@dataclass(frozen=True)
class Anthills:
    """As the user gave them."""

    voxels: list[tuple[float, ...]]
    points: list[tuple[float, ...]]
    file: Path | None
    are_separate: bool


def _guide(help: str) -> Any:
    return typer.Option(metavar="FILE", readable=False, rich_help_panel="Guides", help=help)


def _anthill(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, readable=False, rich_help_panel=_ANTHILLS, help=help)


@with_options_of(GrowParameters)
def grow(
    volume: Annotated[
        Path,
        typer.Argument(
            metavar="VOLUME",
            readable=False,
            help="A DICOM folder, or a NIfTI, NRRD, MetaImage, MINC, TIFF, PNG or JPEG file.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="MASK", help="The mask: .nii.gz, .nii, .nrrd, .mha, .tif, .png.")
    ],
    anthill: Annotated[
        list[str] | None,
        _anthill("Z,Y,X", "A voxel in the object, counted from 0; Y,X in 2D. May be repeated."),
    ] = None,
    anthill_mm: Annotated[
        list[str] | None,
        _anthill("X,Y,Z", "A point in the object, in patient coordinates (LPS). May be repeated."),
    ] = None,
    anthills: Annotated[
        Path | None, _anthill("FILE", "A table of anthills, or points from napari or 3D Slicer.")
    ] = None,
    separate: Annotated[
        bool,
        typer.Option(
            "--separate",
            rich_help_panel=_ANTHILLS,
            help="Give each anthill a label of its own, so that their colonies compete.",
        ),
    ] = False,
    habitat: Annotated[Path | None, _guide("Ants stay where this is not 0.")] = None,
    barrier: Annotated[Path | None, _guide("Ants never cross where this is not 0.")] = None,
    deposit: Annotated[
        Path | None, _guide("In place of a deposition rule: high in the object, low outside it.")
    ] = None,
    spacing: Annotated[
        str | None,
        typer.Option(metavar="Z,Y,X", help="A voxel's sides in mm, in place of the file's."),
    ] = None,
    pheromone: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the pheromone map.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also replace files that swarmseg did not write.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")] = 0,
    **options: Any,
) -> None:
    """Writes a mask on the image's grid, and prints the object's volume."""
    parameters = parameters_from(GrowParameters, options)
    if not (anthill or anthill_mm or anthills):
        raise typer.BadParameter("say where the object is: --anthill, --anthill-mm or --anthills")
    given = Anthills(
        [numbers_in(text, "--anthill", "Z,Y,X", "Y,X") for text in anthill or ()],
        [numbers_in(text, "--anthill-mm", "X,Y,Z") for text in anthill_mm or ()],
        anthills,
        separate,
    )
    sides = None if spacing is None else numbers_in(spacing, "--spacing", "Z,Y,X", "Y,X")
    if sides and min(sides) <= 0:
        raise typer.BadParameter("a voxel's sides must be positive", param_hint="--spacing")
    files = {"habitat": habitat, "barrier": barrier, "deposit": deposit}
    guides = {role: path.expanduser() for role, path in files.items() if path}

    from swarmseg.cli.grow_run import grow_and_save

    raise typer.Exit(
        grow_and_save(volume, sides, given, guides, out, pheromone, parameters, seed, overwrite)
    )
