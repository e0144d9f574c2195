"""Blend crops into whole scans, each where the host's walls match its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from benchmarks.outlined_nodules import rows_of
from scripts.nodule_crops import Crop
from swarmseg import Volume, read_volume
from swarmseg.images.window import Window
from swarmseg.jobs import drain
from swarmseg.lung.chest import survey_chest
from swarmseg.lung.filters import smoothed
from swarmseg.lung.froc import UNKNOWN_DIAMETER_MM, Mark
from swarmseg.lung.grids import labels_on, to_voxels

KEPT_MM, FADING_MM = 2.5, 4.5
"""The crop is kept whole so far around its nodule, and then fades into the host over so far."""
LAID_MM = (1.5, 4.0)
"""Where a nodule that is laid over the host starts to fade, and where it has."""
SOLID_HU = 40
PLACES, TURNS, PROBES = 700, 10, 90


@dataclass(frozen=True)
class Graft:
    """A crop, and how it is to be blended in."""

    crop: Crop
    zoom: float = 1
    opacity: float | None = None
    """Lays it over the host, whose vessels then run on through it. Left out, it replaces them."""
    on_vessel: bool = False
    kept_mm: float = KEPT_MM

    @property
    def faded_mm(self) -> float:
        return self.kept_mm + FADING_MM


@dataclass(frozen=True, eq=False)
class Host:
    case: str
    scan: Volume
    marks: tuple[Mark, ...]
    is_complete: bool

    @cached_property
    def places(self) -> np.ndarray:
        """A sample of the voxels of the lungs and their pleura."""
        chest = drain(survey_chest(self.scan))
        lungs = labels_on(self.scan, chest.placed(chest.habitat))
        return np.transpose(np.unravel_index(np.flatnonzero(lungs)[::11], lungs.shape))

    @cached_property
    def walls(self) -> np.ndarray:
        return _walls(self.scan.array)

    @cached_property
    def vessels(self) -> np.ndarray:
        """Those of the places that lie in a thin vessel."""
        image, dense = self.scan.array, self.places[self.scan.array[*self.places.T] > -550]
        steps = np.array([(0, y, x) for y in (-5, 0, 5) for x in (-5, 0, 5)])
        around = (dense[:, None] + steps).clip(0, np.subtract(image.shape, 1))
        return dense[(image[*around.T] < -700).sum(axis=0) >= 6]

    @cached_property
    def background(self) -> float:
        return float(np.median(self.scan.array[*self.places.T]))

    def stretched(self, factors: Sequence[float]) -> Host:
        """The same voxels, declared larger or smaller along (z, y, x)."""
        scan = Volume(self.scan.array, self.scan.voxel_sides * factors)
        marks = []
        for mark in self.marks:
            x, y, z = scan.to_patient(to_voxels(self.scan, (mark.x_mm, mark.y_mm, mark.z_mm))[0])
            size = mark.diameter_mm * np.cbrt(np.prod(factors))
            marks.append(Mark(x, y, z, size, mark.counts))
        host = replace(self, scan=scan, marks=tuple(marks))
        for name in ("places", "vessels", "walls", "background"):
            vars(host)[name] = getattr(self, name)
        return host


def hosts(data: Path) -> Iterator[Host]:
    marks = rows_of(data / "lung" / "nodules.csv")
    for row in rows_of(data / "lung" / "cases.csv"):
        own = tuple(
            Mark(
                *(float(mark[axis]) for axis in ("x_mm", "y_mm", "z_mm")),
                float(mark["diameter_mm"] or UNKNOWN_DIAMETER_MM),
                mark["counts"] == "1",
            )
            for mark in marks
            if mark["case"] == row["case"]
        )
        scan = read_volume(data / "lung" / "scans" / f"{row['case']}.nii.gz")
        yield Host(row["case"], scan, own, row["all_nodules_annotated"] == "1")


def blended(
    host: Host, grafts: Sequence[Graft], rng: np.random.Generator
) -> tuple[np.ndarray, list[tuple[Crop, Mark]]]:
    """The host's voxels with each crop blended in, and where each went."""
    image, sides, placed = host.scan.array.astype(np.float32), host.scan.voxel_sides, []
    taken = [
        (to_voxels(host.scan, (m.x_mm, m.y_mm, m.z_mm))[0] * sides, m.diameter_mm / 2)
        for m in host.marks
    ]
    for graft in sorted(grafts, key=lambda each: -each.crop.diameter * each.zoom):
        crop, zoom = graft.crop, graft.zoom
        radius = crop.diameter * zoom / 2
        places = rng.choice(host.vessels if graft.on_vessel else host.places, PLACES)
        if graft.on_vessel:
            way = rng.normal(size=3)
            step = way / np.linalg.norm(way) * radius * rng.uniform(0.5, 1.1) / sides
            places = (places + np.rint(step).astype(int)).clip(0, np.subtract(image.shape, 1))
        if taken:
            centres, radii = map(np.array, zip(*taken, strict=True))
            gaps = cdist(places * sides, centres) - 1.3 * (radii + radius)
            places = places[gaps.min(axis=1) > 1.5 * graft.faded_mm]
        if not len(places):
            continue
        source = crop.continued(rng.uniform(0.8, 1.7))
        place, turn = _best_fit(host, graft, source, places, rng)
        centre = _paste(image, host, graft, source, place, turn)
        taken.append((centre * sides, radius))
        placed.append((crop, Mark(*host.scan.to_patient(centre), 2 * radius, crop.is_nodule)))
    return image, placed


def _walls(image: np.ndarray) -> np.ndarray:
    """1 in solid tissue and 0 in lung, where thin vessels leave little trace."""
    solid = smoothed((image > -350).astype(np.float32), 1.0)
    return (solid * 1.5 - 0.4).clip(0, 1).astype(np.float16)


def _best_fit(
    host: Host,
    graft: Graft,
    source: np.ndarray,
    places: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """A place and a turn about the body's axis, at which the crop's walls continue the host's."""
    crop, zoom = graft.crop, graft.zoom
    probes = np.argwhere((crop.distances > KEPT_MM) & (crop.distances < graft.faded_mm / zoom))
    probes = probes[rng.integers(len(probes), size=PROBES)]
    wanted = _walls(source)[*probes.T].astype(np.float32)
    offsets = (probes - crop.centre - (crop.margin, 0, 0)) * crop.sides * zoom
    turns = np.array([_turn(rng) for _ in range(TURNS)])
    steps = np.rint(offsets @ turns.mT / host.scan.voxel_sides).astype(int)
    strides = np.array(host.walls.strides) // host.walls.itemsize
    found = host.walls.take((places @ strides)[:, None, None] + steps @ strides, mode="clip")
    misfit = ((found.astype(np.float32) - wanted) ** 2).mean(axis=2)
    # Among fair places the choice is random, so that some nodules land on the host's vessels.
    best = np.argmin(misfit + rng.uniform(0, 0.02, len(places))[:, None] ** 0.5 * 0.2)
    return places[best // TURNS], turns[best % TURNS]


def _turn(rng: np.random.Generator) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi)
    cosine, sine = np.cos(angle), np.sin(angle)
    return np.array([[1, 0, 0], [0, cosine, -sine], [0, sine, cosine]]) * rng.choice((-1, 1), 3)


def _paste(
    image: np.ndarray,
    host: Host,
    graft: Graft,
    source: np.ndarray,
    place: np.ndarray,
    turn: np.ndarray,
) -> np.ndarray:
    """Returns the nodule's centre among the host's voxels."""
    crop, zoom = graft.crop, graft.zoom
    sides, own = host.scan.voxel_sides, crop.sides * zoom
    # Give it the host's slice thickness, and the blur that shrinking took from it.
    blur = (
        np.sqrt(max(sides[0] ** 2 - own[0] ** 2, 0) / 10),
        *[0.5 * max(1 - zoom**2, 0) ** 0.5] * 2,
    )
    source = ndimage.gaussian_filter(source, blur / own, mode="nearest")
    source = source + (host.background - crop.background) * (source / crop.background).clip(0, 1)

    pivot = np.rint(crop.centre)  # On a slice, so that equal slices are not blurred together.
    reach = np.ceil((0.8 * crop.diameter * zoom + graft.faded_mm) / sides)
    window = Window.around(place).grown(reach).clipped(host.scan.frame)
    offsets = (np.moveaxis(np.indices(window.shape), 0, -1) + window.start - place) * sides
    points = offsets @ turn / own + pivot
    beyond = np.maximum(-points, points - crop.image.shape + 1) * own
    points[..., 0] += crop.margin
    points = np.moveaxis(points, -1, 0)
    distances = zoom * ndimage.map_coordinates(crop.distances, points, order=1, mode="nearest")
    fading = LAID_MM if graft.opacity else (graft.kept_mm, graft.faded_mm)
    share = np.interp(distances, fading, (1, 0))
    share *= np.interp(beyond[..., 1:].max(axis=-1), (-2, 0), (1, 0))
    is_near = share > 0
    values = ndimage.map_coordinates(source, points[:, is_near], order=2, mode="nearest")
    part, past = image[window.slices], beyond[is_near, 0]
    change = values - part[is_near]
    if graft.opacity:
        room = ((SOLID_HU - part[is_near]) / (SOLID_HU - host.background)).clip(0, 1)
        change = graft.opacity * room * (values - host.background)
    # Beyond its own slices a crop is a guess, which may add to the host but hides none of it.
    change = np.where(past > own[0] / 2, change.clip(min=-60), change)
    change *= np.interp(past, (2.5, 6), (1, 0))
    part[is_near] += share[is_near] * change
    return place + turn @ ((crop.centre - pivot) * own) / sides
