"""Tracings from GeoJSON files and from studies, and the Template dock's file of them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage
from skimage import measure

from swarmseg.atlas.tracings import Stroke, Tracing
from swarmseg.atlas.trained import checked_curve_name
from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.geometry import Array, transform
from swarmseg.images.section import Section
from swarmseg.jobs import Job, Progress
from swarmseg.sections.results import Localization
from swarmseg.sections.tissue import find_tissue
from swarmseg.sections.trained.shades import shade_along
from swarmseg.study.folder import Study
from swarmseg.study.geojson import Json, read_geojson
from swarmseg.study.grades import Grade

FORMAT_VERSION = 1

_MARK = "swarmseg_tracings"
_OUTLINE_NAMES = "outline", "tissue"
_UNNAMED = "structure"
_LEAST_PIECE = 0.05


def write_tracings(tracings: Iterable[Tracing], path: Path) -> None:
    def feature(tracing: Tracing, kind: str, coordinates: Any, **own: str) -> Json:
        facts = {key: getattr(tracing, key) for key in ("pixel_size", "plane", "level", "shade")}
        return {
            "type": "Feature",
            "geometry": {"type": kind, "coordinates": coordinates},
            "properties": own | {"tracing": tracing.label} | facts,
        }

    features = []
    for each in tracings:
        for name, points, part in each.strokes:
            features.append(feature(each, "LineString", points.tolist(), name=name, part=part))
        features += [feature(each, "Polygon", [r.tolist()], name="outline") for r in each.outline]
    collection = {"type": "FeatureCollection", _MARK: FORMAT_VERSION, "features": features}
    write_atomically(path, f"{json.dumps(collection)}\n".encode())


def read_tracings(path: Path) -> list[Tracing]:
    """From the Template dock's file, the record of a result, or QuPath's lines for one section."""
    try:
        content = json.loads(path.read_bytes())
        if "swarmseg" in content:
            return list(_of_record(read_geojson(path), path.stem, Study(path.parent)))
        if isinstance(content, dict) and content.get(_MARK, 0) > FORMAT_VERSION:
            raise InputError("it was written by a newer swarmseg")
        features = content if isinstance(content, list) else content.get("features", [content])
        by_label = defaultdict(list)
        for feature in features:
            by_label[(feature.get("properties") or {}).get("tracing", path.name)].append(feature)
        tracings = [_of_features(str(label), own) for label, own in by_label.items()]
    except InputError as error:
        raise InputError(f"{path.name}: {str(error).removeprefix(f'{path.name}: ')}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except AttributeError, IndexError, KeyError, TypeError, ValueError:
        raise InputError(f"{path.name}: not GeoJSON, or damaged") from None
    if not any(each.strokes for each in tracings):
        raise InputError(f"{path.name}: it has no lines. Trace along the band with a polyline")
    return tracings


def study_tracings_job(study: Study) -> Job[list[Tracing]]:
    """The fits that were corrected or graded Perfect, unless someone has graded them lower."""
    entries, numbers = study.listing().entries, defaultdict(list)
    for entry in entries:
        grades = {each.grade for each in study.grades.of(entry) if each.grade}
        if grades == {Grade.PERFECT} or (entry.corrected_by and not grades):
            numbers[entry.name].append(entry.section)
    tracings: list[Tracing] = []
    for index, (name, own) in enumerate(numbers.items()):
        yield Progress("Reading the study", index / len(numbers))
        tracings += _of_record(study.load(name), name, study, own)
    if not tracings:
        raise InputError(f"{study.folder}: no fit in it was corrected or graded Perfect")
    return tracings


def with_outline(tracing: Tracing, section: Section, channel: str | None = None) -> Tracing:
    """With the silhouette of its section, and its shade, if the frame shows that section whole."""
    middle = np.concatenate([stroke.points for stroke in tracing.strokes]).mean(axis=0)
    holders = [each for each in find_tissue(section, channel) if each.box.contains(middle)]
    tissue = min(holders, key=lambda each: np.hypot(*(each.box.centre - middle)), default=None)
    if not (tissue and tissue.has_outline):
        return tracing
    contours = measure.find_contours(np.pad(ndimage.binary_fill_holes(tissue.mask), 1))
    longest = max(map(len, contours))
    rings = [
        transform(tissue.to_section, measure.approximate_polygon(each, 0.8)[:, ::-1] - 0.5)
        for each in contours
        if len(each) > max(_LEAST_PIECE * longest, 20)
    ]
    shade = shade_along([each.points for each in tracing.strokes], section, tissue, channel)
    return replace(tracing, outline=tuple(rings), shade=shade)


def _of_record(
    result: Localization, name: str, study: Study, numbers: list[int] | None = None
) -> Iterator[Tracing]:
    """One for each hemisphere. A separate ventral part is left out, since many sections lack it."""
    image = None
    with suppress(InputError):  # The lines will do without their image.
        image = study.open_image(result)
    for number, fit in enumerate(result.fits, 1):
        size = result.parameters.pixel_size or result.source.pixel_size or fit.estimated_pixel_size
        by_side = defaultdict(list)
        for line in fit.lines:
            if line.part != "ventral" and (numbers is None or number in numbers):
                by_side[line.side].append(Stroke(line.layer, line.points, line.part))
        for side, strokes in by_side.items():
            which = ", ".join(filter(None, [f"section {number}" if result.fits[1:] else "", side]))
            label = f"{name} ({which})" if which else name
            tracing = Tracing(label, tuple(strokes), size, (), fit.plane, fit.plate)
            yield with_outline(tracing, image, result.parameters.channel) if image else tracing


def _of_features(label: str, features: list[Json]) -> Tracing:
    strokes, rings = [], []
    facts: Json = {}
    for feature in features:
        own, geometry = feature.get("properties") or {}, feature["geometry"] or {"type": ""}
        name = (own.get("classification") or {}).get("name") or own.get("name") or _UNNAMED
        kind = geometry["type"].removeprefix("Multi")
        parts = geometry.get("coordinates", [])
        parts = [parts] if kind == geometry["type"] else parts
        if kind == "LineString":
            part = own.get("part", "whole")
            strokes += [Stroke(checked_curve_name(name), _points(each), part) for each in parts]
        elif kind == "Polygon" and name.casefold() in _OUTLINE_NAMES:
            rings += [_points(each[0]) for each in parts]
        facts |= {key: value for key, value in own.items() if value}
    size, level = facts.get("pixel_size"), facts.get("level")
    if size and not 0 < float(size) < np.inf:
        raise InputError("a pixel size must be above 0")
    plane = facts["plane"] if facts.get("plane") in ("sagittal", "coronal") else None
    shade = facts["shade"] if facts.get("shade") in ("denser", "paler") else None
    return Tracing(
        label,
        tuple(strokes),
        size and float(size),
        tuple(rings),
        plane,
        level and int(level),
        shade,
    )


def _points(coordinates: Any) -> Array:
    return np.array(coordinates, float)[:, :2]
