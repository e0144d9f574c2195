"""Total-variation denoising inside a mask, which flattens pure tissue and keeps its edges."""

import numpy as np
from numba import njit

from swarmseg.geometry import Array
from swarmseg.jobs import Job, Progress

_ROUNDS = 12


def denoised(values: Array, mask: Array, sides: Array, strength: float) -> Job[Array]:
    """Minimizes ½‖u − values‖² + strength·‖∇u‖ by projected steps on the dual problem."""
    if strength <= 0:
        return values
    scales = (sides.min() / sides).astype(np.float32)
    noisy, is_in = np.pad(values, 1), np.pad(mask, 1).astype(np.float32)
    smooth, flows = noisy.copy(), np.zeros((3, *noisy.shape), np.float32)
    pace = np.float32(0.45 / np.square(scales).sum())
    for done in range(_ROUNDS):
        yield Progress("Removing noise", done / _ROUNDS)
        _step(noisy, is_in, scales, np.float32(strength), pace, flows, smooth)
    return smooth[1:-1, 1:-1, 1:-1].copy()


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _step(
    noisy: Array,
    is_in: Array,
    scales: Array,
    limit: np.float32,
    pace: np.float32,
    flows: Array,
    u: Array,
) -> None:
    depth, height, width = u.shape
    a, b, c = scales
    down, back, along = flows[0], flows[1], flows[2]
    for z in range(1, depth - 1):
        for y in range(1, height - 1):
            for x in range(width - 1):
                here, rate = u[z, y, x], pace * is_in[z, y, x]
                p = down[z, y, x] + rate * a * is_in[z + 1, y, x] * (u[z + 1, y, x] - here)
                q = back[z, y, x] + rate * b * is_in[z, y + 1, x] * (u[z, y + 1, x] - here)
                r = along[z, y, x] + rate * c * is_in[z, y, x + 1] * (u[z, y, x + 1] - here)
                shrink = limit / max(limit, np.sqrt(p * p + q * q + r * r))
                down[z, y, x], back[z, y, x], along[z, y, x] = p * shrink, q * shrink, r * shrink
            for x in range(width - 1):
                u[z, y, x + 1] = (
                    noisy[z, y, x + 1]
                    + a * (down[z, y, x + 1] - down[z - 1, y, x + 1])
                    + b * (back[z, y, x + 1] - back[z, y - 1, x + 1])
                    + c * (along[z, y, x + 1] - along[z, y, x])
                )
