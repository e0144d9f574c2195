"""The slices of one DICOM file: where they lie, and their pixels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from pydicom import Dataset, dcmread, uid
from pydicom.encaps import get_frame
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import pixel_array

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.formats import voxels
from swarmseg.images.limits import check_is_stored

_AIR_HU = -1024
_IMPOSSIBLE_HU = -1500
"""CT scanners pad with values below this, and often declare another or none."""
_BEST_RLE = 64
_DEFERRED_FROM_BYTES = 2**12
_DECODERS: dict[str, Any] = {
    **dict.fromkeys(uid.JPEGTransferSyntaxes, imagecodecs.jpeg_decode),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, imagecodecs.jpegls_decode),
    **dict.fromkeys(uid.JPEG2000TransferSyntaxes, imagecodecs.jpeg2k_decode),
}


@dataclass(frozen=True, eq=False)
class Slice:
    """A file, or one frame of a file of many."""

    path: Path
    dataset: Dataset
    frame: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.dataset.Rows, self.dataset.Columns

    @property
    def number(self) -> int:
        return int(self.dataset.get("InstanceNumber") or 0)

    @property
    def position(self) -> Array | None:
        return self._numbers("PlanePositionSequence", "ImagePositionPatient")

    @property
    def orientation(self) -> Array | None:
        return self._numbers("PlaneOrientationSequence", "ImageOrientationPatient")

    @property
    def pixel_spacing(self) -> Array | None:
        """(y, x)."""
        sides = self._numbers("PixelMeasuresSequence", "PixelSpacing")
        return sides if sides is not None and (sides > 0).all() else None

    @property
    def thickness(self) -> float:
        """What the header says of the step between slices, or 0. Positions are more reliable."""
        group = "PixelMeasuresSequence"
        step = self._value(group, "SpacingBetweenSlices") or self._value(group, "SliceThickness")
        return abs(float(step or 0))

    @property
    def scale(self) -> tuple[float, float]:
        """Slope and intercept."""
        group = "PixelValueTransformationSequence"
        slope, intercept = (
            self._value(group, "RescaleSlope"),
            self._value(group, "RescaleIntercept"),
        )
        return float(slope or 1), float(intercept or 0)

    def values(self) -> Array:
        """Rescaled. What the scanner has padded reads as air in CT, and otherwise as 0."""
        stored = self._stored_pixels()
        values = voxels.rescaled(stored, *self.scale)
        is_padding = self._declared_padding(stored)
        if is_ct := self.dataset.get("Modality") == "CT":
            is_padding |= values <= _IMPOSSIBLE_HU
        if not is_padding.any():
            return values
        return np.where(is_padding, np.int16(_AIR_HU) if is_ct else 0, values)

    def _stored_pixels(self) -> Array:
        dataset = self.dataset
        if "PixelData" not in dataset:
            raise InputError("the file is cut off")
        if decode := _DECODERS.get(dataset.file_meta.TransferSyntaxUID):
            encoded = get_frame(dataset.PixelData, self.frame, number_of_frames=_frames(dataset))
            pixels = _as_declared(decode(encoded), dataset)
        else:
            check_is_stored(
                dataset.Rows * dataset.Columns,
                _BEST_RLE * len(dataset.PixelData),
                is_deflated=False,
            )
            pixels = pixel_array(dataset, index=self.frame)
        if pixels.shape[:2] != self.shape:
            raise InputError(f"its header claims {self.shape} pixels, but it has {pixels.shape}")
        if self.frame == _frames(dataset) - 1:
            del dataset.PixelData  # Else the series would be in memory twice.
        if dataset.PhotometricInterpretation == "PALETTE COLOR":
            pixels = apply_color_lut(pixels, dataset)
        return voxels.grey(np.atleast_3d(pixels))

    def _declared_padding(self, stored: Array) -> Array:
        keys = "PixelPaddingValue", "PixelPaddingRangeLimit"
        ends = [end for key in keys if isinstance(end := self.dataset.get(key), int)]
        if not ends:
            return np.zeros(stored.shape, bool)
        # Scanners mix up signed and unsigned here, but the bits are right.
        low, high = np.sort(np.array(ends).astype(stored.dtype))[[0, -1]]
        return (stored >= low) & (stored <= high)

    def _numbers(self, group: str, keyword: str) -> Array | None:
        return np.array(values, float) if (values := self._value(group, keyword)) else None

    def _value(self, group: str, keyword: str) -> Any:
        """Enhanced files keep it in a group: the frame's own, or one that all frames share."""
        for name, index in (("PerFrame", self.frame), ("Shared", 0)):
            groups = self.dataset.get(f"{name}FunctionalGroupsSequence")
            if groups and (items := groups[index].get(group)):
                return items[0].get(keyword)
        return self.dataset.get(keyword)


def slices_of(path: Path) -> list[Slice]:
    """Read the header alone. Reports, plans and directories have no slices."""
    dataset = dcmread(path, defer_size=_DEFERRED_FROM_BYTES, force=True)
    if "TransferSyntaxUID" not in dataset.file_meta:
        is_implicit, _ = dataset.original_encoding
        syntax = uid.ImplicitVRLittleEndian if is_implicit else uid.ExplicitVRLittleEndian
        dataset.file_meta.TransferSyntaxUID = syntax
    if not dataset.get("Rows") or not dataset.get("Columns"):
        kind = dataset.file_meta.get("MediaStorageSOPClassUID") or dataset.get("SOPClassUID")
        if not kind or "Image Storage" in kind.name:
            raise InputError("the file is cut off")
        return []
    voxels.spatial_shape((_frames(dataset), dataset.Rows, dataset.Columns))
    if _frames(dataset) > path.stat().st_size:
        raise InputError(f"the file is cut off: its header claims {_frames(dataset):,} frames")
    return [Slice(path, dataset, frame) for frame in range(_frames(dataset))]


def _frames(dataset: Dataset) -> int:
    return int(dataset.get("NumberOfFrames") or 1)


def _as_declared(decoded: Array, dataset: Dataset) -> Array:
    """JPEG knows no sign, so that of the highest stored bit is extended here."""
    kind = "i" if dataset.PixelRepresentation else "u"
    spare = dataset.BitsAllocated - dataset.BitsStored
    return decoded.astype(f"{kind}{dataset.BitsAllocated // 8}") << spare >> spare
