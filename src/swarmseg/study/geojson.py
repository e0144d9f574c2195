"""The record of one image: a GeoJSON file that QuPath imports. See docs/formats.md.

Its first line holds the header, which is all but the coordinates, so that a study of many
thousand records can be listed without parsing them whole.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from swarmseg.atlas.trained import TrainedAtlas
from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.geometry import Box
from swarmseg.images.source import Source
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import CentreLine, Correction, Fit, Localization, Status, Subfield
from swarmseg.study.colours import colour_of

FORMAT_VERSION = 1

type Json = dict[str, Any]

_OPENING = '{"type": "FeatureCollection", "swarmseg": '


def result_id(source: Source, fit: Fit) -> str:
    """A fingerprint of what a grader sees: these lines on this image."""
    lines = [(line.layer, line.part, line.points.astype(float).tolist()) for line in fit.lines]
    return hashlib.sha256(_text([source.digest, lines]).encode()).hexdigest()[:16]


def write_geojson(localization: Localization, path: Path) -> None:
    source, numbered = localization.source, list(enumerate(localization.fits, 1))
    header = {
        "format_version": FORMAT_VERSION,
        "version": localization.version,
        "source": _describe_source(source, path.parent),
        "parameters": localization.parameters.model_dump(mode="json"),
        "seed": int(localization.seed),
        "sections": [{"number": n} | _describe_fit(source, fit) for n, fit in numbered],
    }
    if localization.atlas:
        header["atlas"] = localization.atlas.model_dump()
    features = [_feature(n, line) for n, fit in numbered for line in fit.lines]
    features += [_polygon(n, subfield) for n, fit in numbered for subfield in fit.subfields]
    replaced = [
        _feature(n, line) for n, fit in numbered if fit.correction for line in fit.automatic.lines
    ]
    text = (
        f"{_OPENING}{_text(header)},\n"
        f'"features": {_text(features)},\n'
        f'"swarmseg_automatic": {_text(replaced)}}}\n'
    )
    write_atomically(path, text.encode())


def read_geojson(path: Path) -> Localization:
    """The source's path is where the image lies now, if it has moved along with the record."""
    with reading_record(path):
        collection = json.loads(path.read_bytes())
        header = _of_known_version(collection["swarmseg"])
        return Localization(
            source=source_of(header, path),
            parameters=LocateParameters.checked(**header["parameters"]),
            seed=header["seed"],
            version=header["version"],
            fits=tuple(_read_section(section, collection) for section in header["sections"]),
            atlas=TrainedAtlas.checked(**header["atlas"]) if "atlas" in header else None,
        )


def read_header(path: Path) -> Json:
    """The collection's member `swarmseg`."""
    with reading_record(path), path.open(encoding="utf-8") as file:
        line = file.readline()
        if line.startswith(_OPENING) and line.endswith("},\n"):
            return _of_known_version(json.loads(line[len(_OPENING) : -2]))
        # Another program has laid the file out anew.
        return _of_known_version(json.loads(line + file.read())["swarmseg"])


def source_of(header: Json, record: Path) -> Source:
    source = header["source"]
    path = Path(source["path"]) if source["path"] else None
    if source["relative_path"]:
        beside = Path(os.path.normpath(record.parent.absolute() / source["relative_path"]))
        path = beside if beside.exists() else path
    width, height = source["size"]
    return Source(source["name"], path, (width, height), source["digest"], source["pixel_size"])


@contextmanager
def reading_record(path: Path) -> Iterator[None]:
    """Turn whatever is wrong with a record into an `InputError` that names it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    except OSError as error:
        raise InputError(f"{path.name}: {error.strerror}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path.name}: not a result of swarmseg, or a damaged one") from error


def _text(value: object) -> str:
    return json.dumps(value, allow_nan=False, default=lambda number: number.item())


def _of_known_version(header: Json) -> Json:
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(f"it was written by a newer swarmseg ({header['version']})")
    return header


def _describe_source(source: Source, folder: Path) -> Json:
    path = source.path
    is_on_same_drive = path and path.drive == folder.absolute().drive
    return {
        "name": source.name,
        "path": str(path) if path else None,
        "relative_path": (
            Path(os.path.relpath(path, folder)).as_posix() if path and is_on_same_drive else None
        ),
        "size": source.size,
        "digest": source.digest,
        "pixel_size": source.pixel_size,
    }


def _describe_fit(source: Source, fit: Fit) -> Json:
    described: Json = {
        "result": result_id(source, fit),
        "status": fit.status,
        "plane": fit.plane,
        "plate": fit.plate,
        "confidence": fit.confidence,
        "box": fit.box,
        "estimated_pixel_size": fit.estimated_pixel_size,
    }
    if correction := fit.correction:
        automatic = _describe_fit(source, correction.automatic)
        described["correction"] = vars(correction) | {"automatic": automatic}
    return described


def _read_section(section: Json, collection: Json) -> Fit:
    fit = _read_fit(section, section["number"], collection["features"])
    if correction := section.get("correction"):
        lines = collection["swarmseg_automatic"]
        automatic = _read_fit(correction["automatic"], section["number"], lines)
        return replace(fit, correction=Correction(**correction | {"automatic": automatic}))
    return fit


def _read_fit(fit: Json, number: int, features: list[Json]) -> Fit:
    own = [feature for feature in features if feature["properties"].get("section") == number]
    return Fit(
        status=Status(fit["status"]),
        confidence=fit["confidence"],
        box=Box(*fit["box"]),
        plane=fit["plane"],
        plate=fit["plate"],
        lines=tuple(_read_line(each) for each in own if each["geometry"]["type"] == "LineString"),
        estimated_pixel_size=fit["estimated_pixel_size"],
        subfields=tuple(_read_subfield(each) for each in own if "from_atlas" in each["properties"]),
    )


def _feature(number: int, line: CentreLine) -> Json:
    geometry = {"type": "LineString", "coordinates": line.points.tolist()}
    return _annotation(geometry, line.layer, section=number, part=line.part, side=line.side)


def _polygon(number: int, subfield: Subfield) -> Json:
    return _annotation(
        {"type": "Polygon", "coordinates": [subfield.outline.round(2).tolist()]},
        subfield.name,
        section=number,
        part=subfield.part,
        side=subfield.side,
        blade=subfield.blade,
        from_atlas=round(subfield.from_atlas, 3),
    )


def _annotation(geometry: Json, name: str, **properties: object) -> Json:
    colour = list(bytes.fromhex(colour_of(name).removeprefix("#")))
    classification = {"name": name, "color": colour}
    for_qupath = {"objectType": "annotation", "name": name, "classification": classification}
    return {"type": "Feature", "geometry": geometry, "properties": for_qupath | properties}


def _read_line(feature: Json) -> CentreLine:
    own, points = feature["properties"], np.array(feature["geometry"]["coordinates"], float)
    return CentreLine(own["name"], points, own["part"], own["side"])


def _read_subfield(feature: Json) -> Subfield:
    own, outline = feature["properties"], np.array(feature["geometry"]["coordinates"][0], float)
    return Subfield(own["name"], outline, own["part"], own["blade"], own["from_atlas"], own["side"])
