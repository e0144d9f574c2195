"""Train an atlas on studies and files of tracings."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from swarmseg.atlas.parameters import TrainParameters
from swarmseg.atlas.tracings import Tracing
from swarmseg.atlas.training import Training, train
from swarmseg.errors import InputError
from swarmseg.jobs import Job, Progress, drain
from swarmseg.study.folder import Study
from swarmseg.study.tracings import read_tracings, study_tracings_job

type Input = str | os.PathLike[str] | Tracing


def train_atlas(
    inputs: Input | Iterable[Input],
    out: str | os.PathLike[str] | None = None,
    parameters: TrainParameters | None = None,
    *,
    leave_out: Collection[str] = (),
    **options: Any,
) -> Training:
    """Train templates, for `locate(section, atlas=out)`.

    Parameters
    ----------
    inputs
        Studies, whose corrected and Perfect fits are taken; GeoJSON files of lines, or folders of
        them; or `Tracing` objects.
    out
        The atlas file to write.
    parameters, **options
        Each option replaces one field of `TrainParameters`.
    leave_out
        Tracings to skip, by the names that messages give them.

    Raises
    ------
    InputError
        If the tracings are too few or do not agree. The message names the odd one.
    """
    parameters = (parameters or TrainParameters()).changed(**options)
    return drain(train_job(inputs, out, parameters, leave_out))


def train_job(
    inputs: Input | Iterable[Input],
    out: str | os.PathLike[str] | None,
    parameters: TrainParameters,
    leave_out: Collection[str] = (),
) -> Job[Training]:
    tracings: list[Tracing] = []
    given = [inputs] if isinstance(inputs, str | os.PathLike | Tracing) else inputs
    for each in dict.fromkeys(e if isinstance(e, Tracing) else _resolved(e) for e in given):
        tracings += [each] if isinstance(each, Tracing) else (yield from tracings_job(each))
    yield Progress("Training", 0.9)
    for label in [leave_out] if isinstance(leave_out, str) else leave_out:
        if any(label.startswith(f"{each.label} (") for each in tracings):
            tracings = [half for each in tracings for half in each.hemispheres()]
        kept = [e for e in tracings if e.label != label and not e.label.startswith(f"{label} (")]
        if len(kept) == len(tracings):
            raise InputError(f"there is no tracing {label} to leave out")
        tracings = kept
    training = train(tracings, parameters, Path(out).stem if out else "own")
    if out:
        training.atlas.save(out)
    return training


def tracings_job(path: Path) -> Job[list[Tracing]]:
    """Those of a file, a study, or a folder of GeoJSON files."""
    yield Progress("Reading", 0.0)
    if not path.is_dir():
        return read_tracings(path)
    if Study(path).listing().entries:
        return (yield from study_tracings_job(Study(path)))
    if not (files := sorted(path.glob("[!.]*.geojson"))):
        raise InputError(f"{path}: it is no study, and has no .geojson files")
    return [tracing for file in files for tracing in read_tracings(file)]


def _resolved(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().resolve()
