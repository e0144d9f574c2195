"""Shrink pixels by averaging squares of them."""

import numpy as np

from swarmseg.geometry import Array


def square_means(pixels: Array, side: int) -> Array:
    """The float32 means of the squares that tile (rows, columns, channels) pixels.

    Values that are not finite are left out. A square with no others becomes NaN.
    """
    if pixels.dtype.kind != "f" or (finite := np.isfinite(pixels)).all():
        return (_square_sums(pixels, side) / side**2).astype(np.float32)
    counts = _square_sums(finite, side)
    sums = _square_sums(np.where(finite, pixels, 0), side)
    return (sums / np.where(counts, counts, np.nan)).astype(np.float32)


def fill_gaps(pixels: Array) -> None:
    """Replace each value that is not finite by the nearest in its channel that is, in place."""
    for channel in np.moveaxis(pixels, -1, 0):
        gaps = ~np.isfinite(channel)
        if gaps.all():
            channel[:] = 0
        elif gaps.any():
            from scipy.ndimage import distance_transform_edt

            nearest = distance_transform_edt(gaps, return_distances=False, return_indices=True)
            channel[:] = channel[tuple(nearest)]


def _square_sums(pixels: Array, side: int) -> Array:
    # Adding whole rows first keeps NumPy's inner loops long, which is several times faster.
    exact = np.uint32 if pixels.dtype in (np.uint8, np.uint16) else np.float64
    rows: Array = pixels.reshape(-1, side, *pixels.shape[1:]).sum(axis=1, dtype=exact)
    sums = rows[:, ::side].astype(np.float64)
    for offset in range(1, side):
        sums += rows[:, offset::side]
    return sums
