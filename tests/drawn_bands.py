"""A winding band, as people would trace it and as a section would show it."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from swarmseg import Section
from swarmseg.atlas.tracings import Stroke, Tracing
from swarmseg.geometry import rotation

NAME = "a/b <i>&"
"""As awkward as a user's name for a curve can be."""


def band(count=60, swing=1.0):
    """In µm."""
    t = np.linspace(0, 1, count)
    return np.column_stack([3000 * t - 1500, swing * (300 + 400 * t) * np.sin(7.5 * t)])


def tracings(count=6, seed=0):
    """Each at its own turn, mirroring, pixel size, direction and number of clicks."""
    rng, made = np.random.default_rng(seed), []
    for index in range(count):
        size = rng.uniform(1, 20)
        turn = rotation(rng.uniform(0, 7), mirrored=rng.random() < 0.5)
        points = band(rng.integers(10, 40), rng.uniform(0.85, 1.15)) @ turn.T / size + 3000
        made.append(Tracing(f"s{index}", (Stroke(NAME, points[:: rng.choice([1, -1])]),), size))
    return made


def picture(line, seed=0):
    """A crop of 300 pixels of 15 µm, with a dark band along a line of pixels."""
    canvas = Image.new("F", (300, 300))
    ImageDraw.Draw(canvas).line((line - 0.5).ravel().tolist(), 1, width=5, joint="curve")
    noise = np.random.default_rng(seed).normal(0, 25, (300, 300))
    return ndimage.gaussian_filter(170 - 80 * np.asarray(canvas) + noise, 0.8).astype(np.uint8)


def section(line, seed=0):
    return Section(picture(line, seed), pixel_size=15)


def in_pixels(turn=2.0, swing=1.05):
    return band(200, swing) @ rotation(turn, mirrored=True).T / 15 + 150


def distance(line, truth):
    return np.linalg.norm(line[:, None] - truth, axis=-1).min(axis=1).mean()
