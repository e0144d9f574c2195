"""A mask against the truth: equations 7 and 8 of Fiorina et al. 2011, and Dice."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from swarmseg.colony.habitat import check_shape
from swarmseg.colony.results import Growth
from swarmseg.errors import InputError
from swarmseg.images.volume import cut

THRESHOLDS = tuple(step / 20 for step in range(1, 21))


class Score(NamedTuple):
    sensitivity: float
    """S: the share of the object that is in the mask."""
    contamination: float
    """C: the mask's voxels outside the object, over the object's size. It can exceed 1."""
    dice: float

    @classmethod
    def of(cls, right: int, segmented: int, true: int) -> Self:
        if not true:
            raise InputError("the truth is empty")
        return cls(right / true, (segmented - right) / true, 2 * right / (segmented + true))


def score(mask: Any, truth: Any) -> Score:
    """Of two arrays of one shape, in which whatever is not 0 is the object."""
    counts = (np.count_nonzero(each) for each in (np.logical_and(mask, truth), mask, truth))
    return Score.of(*map(int, counts))


def curve(
    growth: Growth, truth: Any, thresholds: Iterable[float] = THRESHOLDS
) -> dict[float, Score]:
    """The score at each pheromone threshold: the paper's figure 3."""
    check_shape("truth", truth, growth.volume)
    near, true = cut(truth, growth.window) != 0, int(np.count_nonzero(truth))
    masks = ((threshold, growth.at(threshold).window_labels > 0) for threshold in thresholds)
    return {
        threshold: Score.of(int(np.count_nonzero(mask & near)), int(np.count_nonzero(mask)), true)
        for threshold, mask in masks
    }
