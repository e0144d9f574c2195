"""An atlas as a JSON file, with lengths in whole µm."""

import json
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from swarmseg.atlas.plates import Atlas, Curve, Plate
from swarmseg.geometry import Array

FORMAT_VERSION = 1


def write_atlas(atlas: Atlas, path: Path, credit: str) -> None:
    plates = [
        {
            "number": plate.number,
            "position_mm": plate.position_mm,
            "outline": [_whole(ring) for ring in plate.outline],
            "curves": [_curve_record(curve) for curve in plate.curves],
        }
        for plate in atlas.plates
    ]
    record = {
        "format_version": FORMAT_VERSION,
        "name": atlas.name,
        "credit": credit,
        "plane": atlas.plane,
        "plates": plates,
    }
    path.write_text(json.dumps(record, separators=(",", ":")) + "\n", encoding="utf-8")


def read_atlas(path: Path) -> Atlas:
    record = json.loads(path.read_bytes())
    plates = tuple(
        Plate(
            plate["number"],
            tuple(np.array(ring, float) for ring in plate["outline"]),
            tuple(map(_curve, plate["curves"])),
            plate["position_mm"],
        )
        for plate in record["plates"]
    )
    return Atlas(record["name"], record["plane"], plates)


def _whole(lengths: Array) -> Any:
    return lengths.round().astype(int).tolist()


def _curve_record(curve: Curve) -> dict[str, Any]:
    return {
        "layer": curve.layer,
        "part": curve.part,
        "points": _whole(curve.points),
        "half_widths": _whole(curve.half_widths),
        "subfields": [[name, len(list(run))] for name, run in groupby(curve.subfields)],
    }


def _curve(record: dict[str, Any]) -> Curve:
    return Curve(
        record["layer"],
        record["part"],
        np.array(record["points"], float),
        np.array(record["half_widths"], float),
        tuple(name for name, count in record["subfields"] for _ in range(count)),
    )
