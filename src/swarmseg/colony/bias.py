"""The bias field of an MRI scan: a smooth gain, fitted to voxels of known true intensity."""

import numpy as np

from swarmseg.geometry import Array

_LOWEST_GAIN, _HIGHEST_GAIN = 0.5, 1.6


def fit_bias(gains: Array, weights: Array, degree: int = 3, stiffness: float = 1e-4) -> Array:
    """The polynomial that is nearest to `gains`, on their grid, as float32.

    Parameters
    ----------
    gains
        A 3D array of each voxel's intensity over that of its tissue, so near 1.
    weights
        How far each voxel is trusted. Most may be 0.
    degree
        The highest total degree of a term.
    stiffness
        The price of a term, beside the mean squared error. It keeps the field level where there
        are no weights.
    """
    if not (total := weights.sum()):
        return np.ones(gains.shape, np.float32)
    powers = [
        np.vander(np.linspace(-1, 1, side, dtype=np.float32), 2 * degree + 1, increasing=True)
        for side in gains.shape
    ]
    terms = np.argwhere(np.indices((degree + 1,) * 3).sum(axis=0) <= degree)
    # A product of two terms is a term again, so the weights' moments fill the normal equations.
    pairs = np.moveaxis(terms[:, None] + terms, -1, 0)
    normal = _contracted(weights, powers)[tuple(pairs)] / total
    target = _contracted(weights * (gains - 1), powers)[tuple(terms.T)] / total
    prices = np.diag(stiffness * terms.sum(axis=1) ** 2.0)
    coefficients = np.zeros((degree + 1,) * 3, np.float32)
    coefficients[tuple(terms.T)] = np.linalg.solve(normal + prices, target)
    coefficients[0, 0, 0] += 1
    field = _contracted(coefficients, [each[:, : degree + 1].T for each in powers])
    return field.clip(_LOWEST_GAIN, _HIGHEST_GAIN, out=field)


def _contracted(array: Array, matrices: list[Array]) -> Array:
    """Each axis multiplied by its own matrix."""
    for matrix in matrices:
        array = np.tensordot(array, matrix, (0, 0))
    return array
