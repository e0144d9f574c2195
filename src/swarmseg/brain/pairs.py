"""A first bias field, from pairs of nearby voxels. It needs no tissue to be known.

Two even voxels that lie close and look alike are of one tissue, so what little they differ by is
bias. Unlike a fit to the brightest voxels, this is not misled by the mostly grey cerebellum.
"""

import numpy as np
from numpy.polynomial import polynomial

from swarmseg.geometry import Array

_VOXELS = 20_000
_DEGREE = 3
_ROUNDS = ((8, 0.4), (8, 0.33), (12, 0.33), (12, 0.27), (16, 0.27), (16, 0.27), (24, 0.27))
"""How far apart a pair is in mm, and by what share of the contrast its intensities may differ."""
_USUAL_CONTRAST = 0.3
"""The logarithm of white matter's intensity over grey matter's."""
_STIFFNESS = 2e-5


def field_from_pairs(
    cells: Array, purity: Array, steps: Array, contrast: float = _USUAL_CONTRAST
) -> Array:
    """The gain in each cell, up to a factor. Cells with a `purity` of 0 are left out."""
    contrast = min(contrast, _USUAL_CONTRAST)
    terms = np.argwhere(np.indices((_DEGREE + 1,) * 3).sum(axis=0) <= _DEGREE)[1:]
    axes = [np.linspace(-1, 1, side, dtype=np.float32) for side in cells.shape]
    powers = [
        polynomial.polyvander(axis, _DEGREE)[:, terms[:, own]] for own, axis in enumerate(axes)
    ]

    def basis(places: Array) -> Array:
        return powers[0][places[:, 0]] * powers[1][places[:, 1]] * powers[2][places[:, 2]]

    weights = purity * (cells > 0)
    firsts = np.argwhere(weights >= np.median(weights[weights > 0]))
    firsts = firsts[:: len(firsts) // _VOXELS + 1]
    own_basis, coefficients = basis(firsts), np.zeros(len(terms))
    for distance, share in _ROUNDS:
        normal, target, total = np.zeros((len(terms),) * 2), np.zeros(len(terms)), 1e-9
        lags = np.diag(np.ceil(distance / steps).astype(int))
        for lag in (*lags, *-lags):
            seconds = (firsts + lag).clip(0, np.subtract(cells.shape, 1))
            trust = weights[tuple(firsts.T)] * weights[tuple(seconds.T)]
            used = np.flatnonzero(trust)
            ratios = np.log(cells[tuple(seconds[used].T)] / cells[tuple(firsts[used].T)])
            design = basis(seconds[used]) - own_basis[used]
            misfit = (ratios - design @ coefficients.astype(np.float32)) / (share * contrast)
            trust = trust[used] * (1 - misfit**2).clip(min=0) ** 2
            normal += (design.T * trust) @ design
            target += (trust * ratios) @ design
            total += trust.sum()
        prices = np.diag(_STIFFNESS * total * terms.sum(axis=1) ** 2.0)
        coefficients = np.linalg.solve(normal + prices, target)
    logs = np.einsum("zt,yt,xt->zyx", powers[0] * coefficients, *powers[1:], optimize=True)
    return np.exp(logs.clip(-1, 1), dtype=np.float32)
