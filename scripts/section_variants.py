"""Variants of the labelled sections that carry their labels along, to train the judge on."""

from dataclasses import replace

import numpy as np
from PIL import Image
from scipy import ndimage

from benchmarks.labelled_sections import Case
from swarmseg import Section
from swarmseg.geometry import Box, affine, rotation, scale_of, transform
from swarmseg.sections.stain import read_stain

FINEST_UM = 8.0


def turned(case: Case, rng: np.random.Generator) -> Case:
    """At any angle, mirrored or not, on a larger canvas."""
    linear = rotation(rng.uniform(0, 2 * np.pi), mirrored=rng.random() < 0.5)
    frame = Box.around(case.section.box.corners @ linear.T)
    return _warped(case, linear, frame, rng)


def cropped(case: Case, rng: np.random.Generator) -> Case:
    """Around the hippocampus: with a wide margin, or cutting through it."""
    points = _points(case.label, "layers")
    is_crop = "plates" not in case.label
    angle = rng.integers(4) * np.pi / 2 if is_crop else rng.uniform(0, 2 * np.pi)
    linear = rotation(angle, mirrored=rng.random() < 0.5)
    layers = Box.around(points @ linear.T)
    margins = rng.uniform(-300, rng.choice([400, 1800]), 4) / case.label["um_per_px"]
    margins = np.maximum(margins, -0.15 * min(layers.width, layers.height))
    frame = Box(*(layers + margins * [-1, -1, 1, 1]))
    return _warped(
        case, linear, frame.clipped(Box.around(case.section.box.corners @ linear.T)), rng
    )


def elsewhere(case: Case, rng: np.random.Generator) -> Case | None:
    """A crop of a whole section that holds no hippocampus."""
    points, image = _points(case.label, "layers", "maybe"), case.section.box
    for _ in range(50):
        size = rng.uniform(1500, 6000) * rng.uniform(0.7, 1, 2) / case.label["um_per_px"]
        corner = rng.uniform(0.05, 0.95, 2) * (np.array(image[2:]) - size)
        frame = Box(*corner, *(corner + size))
        if (corner > 0).all() and not frame.contains(points).any():
            return replace(_warped(case, np.eye(2), frame, rng), label=None)
    return None


def emptied(case: Case, rng: np.random.Generator) -> Case:
    """A whole section whose hippocampus is painted over with the tissue around it."""
    case = turned(case, rng)
    pixels = case.section.read().pixels[..., 0]
    layers = np.zeros(pixels.shape, bool)
    columns, rows = _points(case.label, "layers", "maybe").astype(int).T
    layers[rows.clip(0, len(layers) - 1), columns.clip(0, layers.shape[1] - 1)] = True
    hole = ndimage.distance_transform_edt(~layers) < 330 / case.label["um_per_px"]
    nearest = ndimage.distance_transform_edt(hole, return_distances=False, return_indices=True)
    mirrored = 2 * nearest - np.indices(pixels.shape)
    pixels = ndimage.map_coordinates(pixels, mirrored, order=0, mode="nearest")
    return replace(case, section=Section(pixels), label=None)


def _warped(case: Case, linear: np.ndarray, frame: Box, rng: np.random.Generator) -> Case:
    """Resample, slightly out of shape, with another gamma, polarity and noise."""
    um = case.label["um_per_px"]
    step = max(1.0, FINEST_UM / um * rng.uniform(1, 2.5))
    stretch = np.exp(rng.normal(0, 0.06))
    zoom = np.diag([stretch, 1 / stretch]) / step
    to_new = affine(zoom, frame[:2]) @ affine(linear)
    size = (zoom @ [frame.width, frame.height]).astype(int).tolist()
    stain = read_stain(case.section, None, step=step)
    low, high = stain.pixels.min(), stain.pixels.max()
    pixels = ((stain.pixels - low) / (high - low)) ** np.float32(np.exp(rng.normal(0, 0.3)))
    surround = float(
        np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]))
    )
    to_stain = np.linalg.inv(to_new @ stain.to_section)[:2].ravel()
    image = Image.fromarray(pixels).transform(
        size, Image.Transform.AFFINE, to_stain, Image.Resampling.BILINEAR, fillcolor=surround
    )
    pixels = np.asarray(image) * rng.choice([1, 1, -1])
    pixels = pixels + rng.normal(0, rng.uniform(0, 0.15) * pixels.std(), pixels.shape)

    def moved(kind: str) -> list[dict]:
        parts = []
        for part in case.label[kind]:
            line = np.array(part["line"], float)
            points = transform(to_new, line[:, :2] + 0.5)
            line = np.column_stack([points - 0.5, line[:, 2] * scale_of(to_new)])
            inside = Box(0, 0, *size).contains(points) | (kind == "maybe")
            for run in np.split(np.arange(len(line)), np.flatnonzero(np.diff(inside)) + 1):
                if inside[run[0]] and len(run) > 1:
                    parts.append(part | {"line": line[run].tolist()})
        return parts

    label = {"size": size, "um_per_px": um * step, "layers": moved("layers")}
    label["maybe"] = moved("maybe") + [
        # What the frame cuts off is no fault to trace up to its edge.
        {
            "name": part["name"],
            "line": [
                [*(transform(to_new, np.add(p[:2], 0.5)) - 0.5), p[2] / step] for p in part["line"]
            ],
        }
        for part in case.label["layers"]
    ]
    return replace(case, section=Section(pixels.astype(np.float32)), label=case.label | label)


def _points(label: dict, *kinds: str) -> np.ndarray:
    return np.concatenate([np.array(p["line"])[:, :2] for kind in kinds for p in label[kind]]) + 0.5
