"""The record of one image: a GeoJSON file that QuPath imports. See docs/formats.md."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.geometry import Box
from swarmseg.images.source import Source
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import CentreLine, Fit, Localization, Status
from swarmseg.study.colours import LAYER_COLOURS

FORMAT_VERSION = 1


def write_geojson(localization: Localization, path: Path) -> None:
    numbered = list(enumerate(localization.fits, 1))
    collection = {
        "type": "FeatureCollection",
        "swarmseg": {
            "format_version": FORMAT_VERSION,
            "version": localization.version,
            "source": _describe_source(localization.source, path.parent),
            "parameters": localization.parameters.model_dump(mode="json"),
            "seed": int(localization.seed),
            "sections": [_describe_fit(number, fit) for number, fit in numbered],
        },
        "features": [_feature(number, line) for number, fit in numbered for line in fit.lines],
    }
    text = json.dumps(collection, allow_nan=False, default=lambda number: number.item())
    write_atomically(path, f"{text}\n".encode())


def read_geojson(path: Path) -> Localization:
    try:
        collection = json.loads(path.read_bytes())
        record = collection["swarmseg"]
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(f"it was written by a newer swarmseg ({record['version']})")
        return Localization(
            source=_read_source(record["source"]),
            parameters=LocateParameters.checked(**record["parameters"]),
            seed=record["seed"],
            version=record["version"],
            fits=tuple(_read_fit(fit, collection["features"]) for fit in record["sections"]),
        )
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    except OSError as error:
        raise InputError(f"{path.name}: {error.strerror}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path.name}: not a result of swarmseg, or a damaged one") from error


def _describe_source(source: Source, folder: Path) -> dict[str, Any]:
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


def _read_source(source: dict[str, Any]) -> Source:
    path = Path(source["path"]) if source["path"] else None
    width, height = source["size"]
    return Source(source["name"], path, (width, height), source["digest"], source["pixel_size"])


def _describe_fit(number: int, fit: Fit) -> dict[str, Any]:
    return {
        "number": number,
        "status": fit.status,
        "plate": fit.plate,
        "confidence": fit.confidence,
        "box": fit.box,
        "estimated_pixel_size": fit.estimated_pixel_size,
    }


def _read_fit(fit: dict[str, Any], features: list[dict[str, Any]]) -> Fit:
    return Fit(
        status=Status(fit["status"]),
        confidence=fit["confidence"],
        box=Box(*fit["box"]),
        plate=fit["plate"],
        lines=tuple(
            _read_line(feature)
            for feature in features
            if feature["geometry"]["type"] == "LineString"
            and feature["properties"].get("section") == fit["number"]
        ),
        estimated_pixel_size=fit["estimated_pixel_size"],
    )


def _feature(number: int, line: CentreLine) -> dict[str, Any]:
    colour = list(bytes.fromhex(LAYER_COLOURS[line.layer].removeprefix("#")))
    return {
        "type": "Feature",
        "geometry": {"type": "LineString", "coordinates": line.points.tolist()},
        "properties": {
            "objectType": "annotation",
            "name": line.layer,
            "classification": {"name": line.layer, "color": colour},
            "section": number,
            "part": line.part,
        },
    }


def _read_line(feature: dict[str, Any]) -> CentreLine:
    points = np.array(feature["geometry"]["coordinates"], float)
    return CentreLine(feature["properties"]["name"], points, feature["properties"]["part"])
