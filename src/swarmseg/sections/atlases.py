"""Which atlases serve a request. This needs no image, so a batch can ask before it starts."""

from swarmseg.atlas.packaged import PLANES, load_atlas
from swarmseg.atlas.plates import Atlas
from swarmseg.atlas.trained import TrainedAtlas, read_trained_atlas
from swarmseg.errors import InputError
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import Fit

_PLAUSIBLE = 1.6
"""By this factor, at most, a hippocampus differs in size from the atlas's."""


def own_atlas(parameters: LocateParameters) -> TrainedAtlas | None:
    return read_trained_atlas(parameters.atlas) if parameters.atlas else None


def check_plate_and_plane(parameters: LocateParameters, own: TrainedAtlas | None) -> None:
    """Raise an `InputError` unless the atlas, or else Allen's, has those that were given."""
    if own is None:
        competing_atlases(parameters)
    elif own.plane and parameters.plane not in ("auto", own.plane):
        raise InputError(f"the atlas {own.name} is {own.plane}, and not {parameters.plane}")
    elif parameters.plate not in (None, *(plate.number for plate in own.plates)):
        raise InputError(f"the atlas {own.name} has no plate {parameters.plate}")


def competing_atlases(parameters: LocateParameters) -> list[Atlas]:
    """Those of Allen's that compete for a section. A given plate settles the plane."""
    atlases = list(map(load_atlas, PLANES))
    if not parameters.plate:
        return atlases
    offered = {
        each: [plate.number for plate in each.plates if plate.roi]
        for each in atlases
        if parameters.plane in ("auto", each.plane)
    }
    if having := [each for each, n in offered.items() if min(n) <= parameters.plate <= max(n)]:
        return having
    choices = ", or ".join(f"{e.plane} plates {min(n)} to {max(n)}" for e, n in offered.items())
    raise InputError(f"the hippocampus is on {choices}, and not on plate {parameters.plate}")


def allen_atlas_of(fit: Fit) -> Atlas:
    """Lines that were traced where nothing was found have no plane, and pass for sagittal."""
    return load_atlas(fit.plane or "sagittal")


def is_plausible(pixel_size: float, estimate: float) -> bool:
    """Whether a pixel size agrees with the one that the atlas implies."""
    return 1 / _PLAUSIBLE < pixel_size / estimate < _PLAUSIBLE
