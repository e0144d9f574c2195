"""A pattern of expression as a vector, and the distance between two of them.

Every feature has a fixed range, so a distance does not depend on what else is in the study.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from swarmseg.geometry import Array
from swarmseg.study.colours import SUBFIELD_COLOURS

type Cells = Mapping[str, Any]
"""A row of the measurements, by column."""

SUBFIELDS = tuple(SUBFIELD_COLOURS)
NEEDED = "DG-sg and two CA fields"
"""Then any two patterns can be compared in DG-sg and in at least one CA field."""
KINDS = {"level": 1.0, "unevenness": 1 / 3, "sparseness": 1 / 3, "coarseness": 1 / 3}
"""With their weights: the level counts as much as the three features of texture together."""
FEATURES = tuple(f"{subfield}_{kind}" for kind in KINDS for subfield in SUBFIELDS)

_WEIGHTS = np.repeat(list(KINDS.values()), len(SUBFIELDS))
_FAINTEST = 2.0
"""In standard deviations of the neuropil. Scaled up, anything fainter would pass for a pattern."""


def pattern_of(rows: Sequence[Cells]) -> Array | None:
    """The `FEATURES` of one channel of one section, or None if it lacks what is `NEEDED`.

    What was not measured is NaN.
    """
    # Few sections show the ventral part, whose expression often differs.
    rows = [row for row in rows if row["part"] != "ventral"] or rows
    layers = [row for row in rows if row["region"] == "layer"]
    neuropil = [row for row in rows if row["region"] != "layer"]

    def by_subfield(column: str) -> Array:
        own = ([row for row in layers if row["subfield"] == name] for name in SUBFIELDS)
        return np.array([_pooled(each, column) for each in own])

    signal = by_subfield("mean_above_neuropil")
    ca1, ca2, ca3, dentate = signal
    if np.isnan(dentate) or np.isnan([ca1, ca2, ca3]).sum() > 1:
        return None
    # CA2 is small, and often missing, so it would make an unsteady scale.
    strongest = np.nanmax([ca1, ca3, dentate])
    noise = _pooled(neuropil, "texture_sd")
    noise = _pooled(neuropil, "sd") if np.isnan(noise) else noise
    scale = max(strongest, _FAINTEST * noise) or 1.0
    return np.concatenate(
        [
            _bounded(signal / scale),
            _bounded(by_subfield("texture_sd") / scale),
            (1 + np.tanh(by_subfield("texture_skewness") / 2)) / 2,
            by_subfield("glcm_correlation").clip(0, 1),
        ]
    )


def mean_pattern(patterns: Sequence[Array]) -> Array:
    """Each feature's mean over the patterns that have it."""
    with np.errstate(invalid="ignore"):
        return np.nansum(patterns, axis=0) / np.isfinite(patterns).sum(axis=0)


def distances(pattern: Array, others: Array) -> Array:
    """The weighted root mean square of the differences, over the features that both have."""
    squares = (others - pattern) ** 2
    return np.sqrt(np.nan_to_num(squares) @ _WEIGHTS / (np.isfinite(squares) @ _WEIGHTS))


def _pooled(rows: Sequence[Cells], column: str) -> float:
    """The mean over sides, parts and blades, by their areas."""
    values, areas = (np.array([row[key] for row in rows], float) for key in (column, "area_px2"))
    counts = np.isfinite(values) & (areas > 0)
    return float(np.average(values[counts], weights=areas[counts])) if counts.any() else np.nan


def _bounded(ratios: Array) -> Array:
    """As they are from -1 to 1, and never beyond ±2, so that no one feature decides alone."""
    return np.where(abs(ratios) > 1, np.sign(ratios) * (2 - 1 / abs(ratios).clip(1)), ratios)
