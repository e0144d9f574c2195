"""`swarmseg tissues`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from swarmseg.brain.parameters import TISSUES, TissueParameters
from swarmseg.cli.options import numbers_in, parameters_from, with_options_of
from swarmseg.cli.scan_options import Out, Overwrite, Scans, Scheduler, Seed, Workers

_FOR_MANY = (
    "For several scans, a folder of files named as the scans, or a pattern such as "
    "'{folder}/{name}_%s.nii.gz'."
)


def _mask(help: str, example: str) -> Any:
    return typer.Option(metavar="FILE", readable=False, help=f"{help} {_FOR_MANY % example}")


@with_options_of(TissueParameters)
def tissues(
    inputs: Scans,
    out: Out,
    mask: Annotated[Path | None, _mask("The brain. Left out, it is found.", "mask")] = None,
    lesions: Annotated[
        Path | None, _mask("Left out of the fit, and counted apart.", "lesions")
    ] = None,
    anthill: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TISSUE=Z,Y,X",
            help="A voxel of pure csf, gm or wm, counted from 0. May be repeated. "
            "Tissues without one get theirs automatically.",
        ),
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Writes csf.nii.gz, gm.nii.gz, wm.nii.gz and volumes.csv for each scan.

    Run again, it skips what is done.
    """
    parameters = parameters_from(TissueParameters, options)
    anthills = _anthills(anthill or ())

    from swarmseg.cli.scan_run import follow_scans
    from swarmseg.study.scans import products
    from swarmseg.study.scans.batch import Order
    from swarmseg.study.scans.folder import Leave
    from swarmseg.study.scans.pairing import Pairing
    from swarmseg.study.tissues import LESIONS, MASK, tissues_job

    pairings = [Pairing(role, path) for role, path in ((MASK, mask), (LESIONS, lesions)) if path]
    order = Order(inputs, out, workers, scheduler, Leave(overwrite), pairings)
    raise typer.Exit(
        follow_scans(
            products.TISSUES,
            lambda tell: tissues_job(order, parameters, seed, anthills, tell),
            _told,
            out,
        )
    )


def _anthills(texts: Sequence[str]) -> dict[str, list[tuple[float, ...]]]:
    anthills: dict[str, list[tuple[float, ...]]] = {}
    for text in texts:
        match = re.fullmatch(rf"\s*({'|'.join(TISSUES)})\s*[=:](.*)", text.lower())
        if not match:
            fault = f"{text!r} is not csf=Z,Y,X, gm=Z,Y,X or wm=Z,Y,X"
            raise typer.BadParameter(fault, param_hint="--anthill")
        anthills.setdefault(match[1], []).append(numbers_in(match[2], "--anthill", "Z,Y,X"))
    return anthills


def _told(rows: Sequence[Mapping[str, Any]]) -> str:
    (row,) = rows
    unit = "voxels" if row["brain_ml"] is None else "ml"
    parts = [*TISSUES, "lesion"] if row["lesion_voxels"] else TISSUES
    return ", ".join(f"{part} {row[f'{part}_{unit}']:.1f} {unit}" for part in parts)
