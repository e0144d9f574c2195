"""What the tools on the canvas agree on about napari's mouse events."""

from typing import Any

import numpy as np

from swarmseg.geometry import Array

LEFT, RIGHT = 1, 2
_LEAST_DRAG_PIXELS = 4


def is_drag(event: Any, pressed_at: Array) -> bool:
    """Whether the pointer has gone further than a hand wavers in a click."""
    return bool(np.linalg.norm(event.pos - pressed_at) >= _LEAST_DRAG_PIXELS)
