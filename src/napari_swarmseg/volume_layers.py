"""From a volume to a layer: upright, to scale, and as Labels if it is a mask."""

from typing import Any

import numpy as np

from napari_swarmseg.sources import LayerData, VolumeOrigin, sliceable
from swarmseg.geometry import Array
from swarmseg.images.upright import Upright
from swarmseg.images.volume import Volume

_SAMPLED_PLANES = 12
_AIR_HU, _BONE_HU = -1000.0, 400.0
_LEAST_FLATNESS = 0.9


def layer_of(volume: Volume, *, is_mask: bool | None = None, **settings: Any) -> LayerData:
    """A layer that remembers its volume, so that a dock works on it just as the CLI does."""
    upright, array = Upright.of(volume), sliceable(volume.array)
    settings = {"name": volume.name, **upright.placement(volume), **settings}
    if holds_labels(array) if is_mask is None else is_mask:
        return upright.shown(as_labels(array)), settings, "labels"
    data = upright.shown(array)
    settings |= {
        "rgb": False,
        "contrast_limits": _contrast_limits(_sample(array)),
        "metadata": {VolumeOrigin.KEY: VolumeOrigin(volume, data)},
    }
    return data, settings, "image"


def holds_labels(array: Any) -> bool:
    """Whether it is whole numbers in flat patches on a background of 0, as no picture is."""
    sample = _sample(array)
    if sample.min() != 0:
        return False
    left, right = sample[..., :-1], sample[..., 1:]
    inside = (left != 0) & (right != 0)
    is_flat = np.count_nonzero(inside & (left == right)) >= _LEAST_FLATNESS * inside.sum()
    # A map of a small object may have its fractions between the sampled planes.
    return bool(is_flat) and (array.dtype.kind != "f" or all(map(_holds_bytes, array)))


def as_labels(array: Any) -> Any:
    """Many programs save a mask as floats, which a Labels layer does not take."""
    return array.astype(np.uint8) if array.dtype.kind == "f" else array


def _holds_bytes(values: Array) -> bool:
    return np.array_equal(values, np.rint(values).clip(0, 255))


def _sample(array: Any) -> Array:
    return np.asarray(array[:: len(array) // _SAMPLED_PLANES + 1] if array.ndim == 3 else array)


def _contrast_limits(sample: Array) -> tuple[float, float]:
    """From air to bone in a CT. In anything else, all but the outliers."""
    values = sample[np.isfinite(sample)].astype(np.float32)
    if not values.size:
        return 0.0, 1.0
    low, high = np.percentile(values, [0.1, 99.9]).tolist()
    has_air = np.mean(abs(values - _AIR_HU) < 150) > 0.05
    if has_air and -200 < high < 4000:
        return _AIR_HU, _BONE_HU
    if low == high:
        low, high = float(values.min()), float(values.max())
    return low, high if high > low else low + max(1.0, abs(low))
