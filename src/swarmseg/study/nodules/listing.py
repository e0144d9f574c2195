"""A finding as it is stored, and as a row of nodules.csv."""

import base64
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import BaseModel

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.images.window import Voxel, Window, as_voxel
from swarmseg.study.grades import Grade

if TYPE_CHECKING:
    from swarmseg.lung.results import Finding

ACCEPT, REJECT = Grade.GOOD, Grade.ERROR
_FEATURES = {"volume_mm3": 1, "mean_hu": 1, "peak_hu": 1, "solid_share": 3}
"""With their decimals."""


class Listed(BaseModel, frozen=True):
    centre: tuple[float, float, float]
    voxel: Voxel
    diameter_mm: float | None
    """None for a point, which has no features either."""
    probability: float
    features: dict[str, float]
    start: Voxel
    stop: Voxel
    outline: str
    """One bit for each voxel from `start` to `stop`, deflated, in base 64."""
    added_by: str = ""

    @classmethod
    def of(cls, finding: Finding, added_by: str = "") -> Self:
        return cls(
            centre=finding.centre,
            voxel=finding.voxel,
            diameter_mm=finding.diameter_mm,
            probability=finding.probability,
            features=dict(finding.features),
            start=finding.window.start,
            stop=finding.window.stop,
            outline=_packed(finding.mask),
            added_by=added_by,
        )

    @classmethod
    def at(cls, volume: Volume, voxel: Voxel) -> Self:
        """What a grader clicks. One that is too faint to be outlined is kept as a point."""
        from swarmseg.lung.findings import finding_at

        with suppress(InputError):
            return cls.of(finding_at(volume, voxel))
        return cls(
            centre=volume.to_patient(voxel).tolist(),
            voxel=voxel,
            diameter_mm=None,
            probability=1,
            features={},
            start=voxel,
            stop=as_voxel(np.add(voxel, 1)),
            outline=_packed(np.ones(1, bool)),
        )

    @property
    def window(self) -> Window:
        return Window(self.start, self.stop)

    @property
    def mask(self) -> Array:
        bits = np.frombuffer(zlib.decompress(base64.b64decode(self.outline)), np.uint8)
        return np.unpackbits(bits, count=self.window.size).reshape(self.window.shape).view(bool)

    def covers(self, voxel: Voxel) -> bool:
        return bool(self.window.holds(voxel) and self.mask[*np.subtract(voxel, self.start)])

    def row(
        self, number: int, accepted_by: Sequence[str] = (), rejected_by: Sequence[str] = ()
    ) -> list[Any]:
        """The probability is not rounded: ties would change a FROC curve."""
        return [
            number,
            *(round(mm, 3) for mm in self.centre),
            _rounded(self.diameter_mm, 2),
            None if self.added_by else self.probability,
            *(_rounded(self.features.get(name), decimals) for name, decimals in _FEATURES.items()),
            *self.voxel,
            self.added_by,
            consensus(accepted_by, rejected_by),
            "; ".join(accepted_by),
            "; ".join(rejected_by),
        ]


def _packed(mask: Array) -> str:
    return base64.b64encode(zlib.compress(np.packbits(mask).tobytes())).decode()


def _rounded(value: float | None, decimals: int) -> float | None:
    return None if value is None else round(value, decimals)


def consensus(accepted_by: Sequence[str], rejected_by: Sequence[str]) -> str:
    return ("", "accepted", "rejected", "disputed")[bool(accepted_by) + 2 * bool(rejected_by)]
