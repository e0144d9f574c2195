"""End each line where its layer ends, which differs from brain to brain more than its course."""

import numba
import numpy as np
from scipy import ndimage

from swarmseg.geometry import Array, resample_every
from swarmseg.sections.default.sampling import OUTSIDE, strength_of, strengths_along

STEP = 2.0

_SMOOTHING = 1.2
_LEAST_STRENGTH = 0.45
_KEEP_SHARE = 0.4
_GROW_SHARE = 0.75
_MOST_LOSS = 0.1
_MOST_TRIMMED = 0.35
_PRESENT_SHARE = 0.55
_LONG_GAP = 6
_MOST_STEPS = 30
_LOOKAHEAD = 4
_TURN = 0.12
_TURN_COST = 0.02
_MOST_UNCURLING = 0.45
_CLEARANCE = 4.5
_PATIENCE = 1.5


def finish(strength: Array, lines: list[Array]) -> list[Array]:
    """Smooth the lines, cut weak ends back, and follow the ridge on from strong ones.

    The first line is the main piece of SP.
    """
    lines = [_smoothed(resample_every(line, STEP)) for line in lines]
    usual = [_usual_strength(strength, line) for line in lines]
    lines = [_trimmed(strength, line, level) for line, level in zip(lines, usual, strict=True)]
    for index, level in enumerate(usual):
        threshold = max(_LEAST_STRENGTH, _GROW_SHARE * level)
        for _ in range(2):
            line = lines[index][::-1].copy()
            others = np.concatenate([*lines[:index], *lines[index + 1 :], line[:-6]])
            more = _continuation(strength, line, others, threshold)
            lines[index] = np.concatenate(
                [line, _while_curling(line, more) if index == 0 else more]
            )
    return lines


def _while_curling(line: Array, more: Array) -> Array:
    """SP curls one way. A ridge that goes on the other way is the cortex."""
    headings = np.unwrap(np.angle(np.diff(np.concatenate([line, more]) @ [1, 1j])))
    curl = headings * np.sign(headings[len(line) - 2] - headings[0])
    uncurled = (np.maximum.accumulate(curl[-len(more) - 3 :]) - curl[-len(more) - 3 :])[3:]
    return more[: np.searchsorted(np.maximum.accumulate(uncurled), _MOST_UNCURLING)]


def supported(strength: Array, line: Array, reference: Array) -> Array:
    """Which points of a line lie outside long stretches far weaker than the reference line."""
    values = strengths_along(strength, line)
    weak = np.append(values, values[-1]) < _PRESENT_SHARE * _usual_strength(strength, reference)
    return ~ndimage.binary_opening(weak, np.ones(_LONG_GAP))


def _smoothed(line: Array) -> Array:
    smooth = ndimage.gaussian_filter1d(line, _SMOOTHING, axis=0, mode="nearest")
    smooth[[0, -1]] = line[[0, -1]]
    return smooth


def _usual_strength(strength: Array, line: Array) -> float:
    values = strengths_along(strength, line)
    seen = np.sort(values[values != OUTSIDE])
    return float(seen[int(0.6 * len(seen))]) if len(seen) else 0.0


def _trimmed(strength: Array, line: Array, usual: float) -> Array:
    values = strengths_along(strength, line)
    gains = np.where(values == OUTSIDE, 0, values - _KEEP_SHARE * usual).clip(min=-_MOST_LOSS)
    most = int(_MOST_TRIMMED * len(gains))
    first, last = (np.cumsum(np.append(0, way[:most])).argmin() for way in (gains, gains[::-1]))
    return line[first : len(line) - last]


@numba.njit(cache=True, nogil=True)
def _continuation(strength: Array, line: Array, others: Array, threshold: float) -> Array:
    """Walk on from a line's last point along the best of a fan of arcs, as far as it pays."""
    path = np.empty((_MOST_STEPS, 2))
    x, y = line[-1, 0], line[-1, 1]
    back = max(len(line) - 3, 0)
    heading = np.arctan2(y - line[back, 1], x - line[back, 0])
    gain, best_gain, best_length = 0.0, 0.0, 0
    for step in range(_MOST_STEPS):
        best, best_turn = -1e9, 0
        for turn in range(-3, 4):
            total, angle, x0, y0 = -_TURN_COST * turn * turn, heading, x, y
            for _ in range(_LOOKAHEAD):
                angle += turn * _TURN
                x1, y1 = x0 + STEP * np.cos(angle), y0 + STEP * np.sin(angle)
                value = strength_of(strength, x0, y0, x1, y1)
                total += threshold if value == OUTSIDE else value
                x0, y0 = x1, y1
            if total > best:
                best, best_turn = total, turn
        heading += best_turn * _TURN
        x1, y1 = x + STEP * np.cos(heading), y + STEP * np.sin(heading)
        gain += strength_of(strength, x, y, x1, y1) - threshold
        x, y = x1, y1
        nearest = 1e9
        for other in range(len(others)):
            nearest = min(nearest, (others[other, 0] - x) ** 2 + (others[other, 1] - y) ** 2)
        if nearest < _CLEARANCE**2 or gain < best_gain - _PATIENCE:
            break
        path[step, 0], path[step, 1] = x, y
        if gain > best_gain:
            best_gain, best_length = gain, step + 1
    return path[:best_length]
