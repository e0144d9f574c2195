"""How far to trust a fit. The paper has no such measure, and this one moves no model."""

from collections.abc import Sequence
from dataclasses import replace

from swarmseg.atlas.chains import to_points
from swarmseg.geometry import Array
from swarmseg.sections.published.energy import Energy
from swarmseg.sections.published.templates import GRID_UM
from swarmseg.sections.results import Status

_FOUND, _UNCERTAIN = 0.8, 0.25
_TELLING_LENGTH_UM = 3000.0


def confidence_in(
    energies: Sequence[Energy], chains: Sequence[Array], telling_length: float = _TELLING_LENGTH_UM
) -> float:
    """The weakest layer's E as a share of its ceiling; less for short models, which fit anything.

    E is as high along the edge of a broad band as on a layer, so SP must also stand out on the
    side away from its outer set. On that side of SG lies its other blade.
    """
    shares = []
    for energy, chain in zip(energies, chains, strict=True):
        sides = [energy, _other_side(energy)] if energy.template.layer != "SG" else [energy]
        shares += [side.external(to_points(chain[None]))[0] / side.ceiling for side in sides]
    length = GRID_UM * sum(chain[1:, 0].sum() for chain in chains)
    return float(max(min(shares), 0) * min(length / telling_length, 1))


def status_of(confidence: float) -> Status:
    if confidence >= _FOUND:
        return Status.FOUND
    return Status.UNCERTAIN if confidence >= _UNCERTAIN else Status.NOT_FOUND


def _other_side(energy: Energy) -> Energy:
    template = energy.template
    return replace(energy, template=replace(template, displacement=template.displacement * [-1, 1]))
