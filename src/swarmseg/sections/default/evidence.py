"""Measure what speaks for and against a candidate. The judge weighs these measures.

The swarm's fitness sees ridges only. A folium of the cerebellum has those too, and so has SG
taken for a whole hippocampus at half the scale.
"""

import numpy as np

from swarmseg.atlas.plates import MIRROR
from swarmseg.geometry import Array, arc_lengths, normals, scale_of
from swarmseg.sections.default.bending import bent
from swarmseg.sections.default.candidates import Candidate
from swarmseg.sections.default.ends import STEP
from swarmseg.sections.default.ridges import GRID_UM, RidgeMap
from swarmseg.sections.default.sampling import OUTSIDE, pixels_at, strengths_along
from swarmseg.sections.default.searches import Clues

_MM_PER_PIXEL = GRID_UM / 1000
_MM_PER_STEP = STEP * _MM_PER_PIXEL
_PROFILE = np.array([-9, -5.5, -2.5, 0, 2.5, 5.5, 9])
_AROUND = np.array([-26, -21, -16, -12, -8, 8, 12, 16, 21, 26])
_CLEAR = 5.5
_WEAK = 0.25
_SAME_RIDGE = 2.5


def evidence(candidate: Candidate, clues: Clues) -> dict[str, float]:
    ridges, curves = candidate.lead.ridges, candidate.lead.template.curves
    measures = _of_shape(candidate) | _of_surroundings(ridges, candidate.lines)
    for layer in ("SP", "SG"):
        lines = [line for c, line in zip(curves, candidate.lines, strict=True) if c.layer == layer]
        measures |= {f"{layer} {name}": value for name, value in _of_layer(ridges, lines).items()}
    return measures | _of_place(candidate, clues)


def _of_shape(candidate: Candidate) -> dict[str, float]:
    lead, snapped = candidate.lead, np.concatenate(candidate.snapped)
    slip = np.square(snapped - bent(lead, candidate.particle)).sum(axis=1).mean()
    grown, supports, kinks = [], [], [0.0]
    for curve, before, line in zip(
        lead.template.curves, candidate.snapped, candidate.lines, strict=True
    ):
        grown.append((arc_lengths(line)[-1] - arc_lengths(before)[-1]) * _MM_PER_PIXEL)
        strengths = strengths_along(lead.ridges.strength, line)
        seen = strengths[strengths != OUTSIDE]
        supports += [seen.mean()] if len(seen) > 2 else []
        if curve.layer == "SP":
            steps = np.diff(line[lead.ridges.box.contains(line)] @ [1, 1j])
            kinks.append(np.abs(np.angle(steps[2:] * steps[:-2].conj())).max(initial=0))
    return {
        "fitness": candidate.fitness,
        "strain": np.square(candidate.particle[4:]).mean(),
        "slip": np.sqrt(slip),
        "grown": np.clip(grown, 0, None).sum(),
        "trimmed": -np.clip(grown, None, 0).sum(),
        "weakest curve": min(supports, default=0),
        "curves seen": len(supports),
        "kink": max(kinks),
        "joined": lead.template.is_joined,
        "shared": _shared(candidate.lines),
        "out of frame": 1 - lead.ridges.box.contains(snapped).mean(),
    }


def _shared(lines: list[Array]) -> float:
    """The length in mm over which the first line runs on the ridge of another."""
    first, *others = (line @ [1, 1j] for line in lines)
    apart = np.abs(first[:, None] - np.concatenate([[np.inf], *others])).min(axis=1)
    return float(np.sum(apart < _SAME_RIDGE) * _MM_PER_STEP)


def _of_layer(ridges: RidgeMap, lines: list[Array]) -> dict[str, float]:
    strengths, profiles = [np.empty(0)], [np.empty((0, len(_PROFILE)))]
    for line in lines:
        strength = strengths_along(ridges.strength, line)
        strengths.append(strength[strength != OUTSIDE])
        profiles.append(pixels_at(ridges.density, _across(line, _PROFILE)[1:][strength != OUTSIDE]))
    strength, profile = np.concatenate(strengths), np.concatenate(profiles)
    seen = len(strength) > 5
    if not seen:
        strength, profile = np.zeros(0), np.zeros((6, len(_PROFILE)))
    far, near, close = (profile[:, [side, -1 - side]] for side in range(3))
    middle = profile[:, 3]
    height = max(np.mean(middle - near.mean(axis=1)), 0.1)
    along = np.convolve(middle, np.ones(3) / 3, "valid")
    sharpness = np.clip(np.mean(middle - close.mean(axis=1)) / height, 0, 1.2)
    return {
        "seen": seen,
        "length": len(strength) * _MM_PER_STEP,
        "ridge": strength.sum() * _MM_PER_STEP,
        "gaps": np.sum(strength < _WEAK) * _MM_PER_STEP,
        "long gaps": np.sum(np.convolve(np.append(strength, 1) < _WEAK, np.ones(5)) > 4)
        * _MM_PER_STEP,
        "contrast": np.tanh(middle - far.max(axis=1)).sum() * _MM_PER_STEP,
        "height": np.log(height) * seen,
        "sharpness": sharpness,
        "sharpness squared": sharpness**2,
        "density": np.tanh(middle.mean() / 2),
        "neuropil": np.tanh(np.median(far)),
        "lopsided": np.tanh(np.abs(np.diff(far)).mean() / height),
        "jump": np.tanh(np.abs(along[3:] - along[:-3]).max() / height / 2),
    }


def _of_surroundings(ridges: RidgeMap, lines: list[Array]) -> dict[str, float]:
    """The hippocampus is quiet but for its two layers: other ridges nearby speak against it."""
    traced = np.concatenate(lines)
    places = np.concatenate([_across(line, _AROUND)[::2].reshape(-1, 2) for line in lines])
    places = places[ridges.box.contains(places)]
    apart = np.abs((places @ [1, 1j])[:, None] - traced[::2] @ [1, 1j])
    places = places[(apart > _CLEAR).all(axis=1)]
    own = np.percentile(pixels_at(ridges.density, traced), 60)
    strength, count = pixels_at(ridges.any_direction, places), len(places) + 10
    return {
        "clutter": strength.sum() / count,
        "rival ridges": np.sqrt(np.sum(strength > 0.7) / count),
        "denser rivals": np.sqrt(
            np.sum(strength * (pixels_at(ridges.density, places) > own)) / count
        ),
    }


def _of_place(candidate: Candidate, clues: Clues) -> dict[str, float]:
    """How far the candidate is from what the pixel size and the silhouette lead one to expect."""
    pose, template = candidate.pose, candidate.lead.template
    scale = max(scale_of(pose), 1e-6)
    size = abs(np.log(scale * clues.pixel_size)) if clues.pixel_size else 0.0
    area = clues.box.width * clues.box.height / (1000 * scale) ** 2
    distance = turn = mismatch = 0.0
    if clues.registrations:
        registration = clues.registration(template.plate)
        to_plate = np.linalg.inv(registration.to_section) @ pose
        if registration.plate.is_doubled and to_plate[0, 2] < 0:
            to_plate = MIRROR @ to_plate
        distance = np.hypot(*(to_plate[:2, 2] - template.centre)) / 1000
        (a, b), (c, d) = to_plate[:2, :2]
        turn = abs(np.arctan2(c - b, a + d)) if a * d > b * c else np.pi
        mismatch = clues.mismatch(template.plate)
    return {
        "outline": bool(clues.registrations),
        "twin": clues.taken is not None,
        "room": 0.0 if clues.pixel_size else np.log(area),
        "size": min(size, 0.7),
        "distance": min(distance, 3.5),
        "turn": min(turn, 1.2),
        "silhouette": min(mismatch, 1.5),
    }


def _across(line: Array, offsets: Array) -> Array:
    return line[:, None] + offsets[:, None] * normals(line)[:, None]
