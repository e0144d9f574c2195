"""What people have painted out, and where they have dragged the borders between fields.

Paint belongs to a place in an image, so it outlives the lines and the sections' numbers.
Borders belong to the lines that they were dragged on.
"""

from pathlib import Path

import numpy as np

from swarmseg.geometry import Array, Box
from swarmseg.sections.measuring.edits import Edits
from swarmseg.study.entries import Entry
from swarmseg.study.files import reading_json, write_json
from swarmseg.study.folder import Study
from swarmseg.study.geojson import Json, read_header


def read_edits(study: Study, entry: Entry) -> Edits:
    """What applies to this section as it is now."""
    path = _path(study, entry)
    if not path.exists():
        return Edits()
    digest, boxes = _places(study, entry)
    box = boxes[entry.section - 1]
    with reading_json(path) as saved:
        near = [each for each in saved["painted"] if _lies_on(each, digest, box)]
        own = [each for each in near if Box(*each["box"]) == box] or near
        borders = saved["borders"].get(_lines_key(entry), {})
        return Edits(
            tuple(_points(ring) for each in own for ring in each["outlines"]),
            {int(band): _points(points) for band, points in borders.items()},
        )


def save_edits(study: Study, entry: Entry, edits: Edits) -> None:
    """Replace this section's edits. Its measurements are then stale."""
    path = _path(study, entry)
    with study.lock:
        digest, boxes = _places(study, entry)
        box = boxes.pop(entry.section - 1)

        def is_replaced(paint: Json) -> bool:
            is_shared = any(_lies_on(paint, digest, other) for other in boxes)
            return _lies_on(paint, digest, box) and (Box(*paint["box"]) == box or not is_shared)

        with reading_json(path) as saved:
            painted = [each for each in saved.get("painted", []) if not is_replaced(each)]
            borders = dict(saved.get("borders", {}))
        plain = described(edits)
        painted.append({"image": digest, "box": box, "outlines": plain["outlines"]})
        borders[_lines_key(entry)] = plain["borders"]
        write_json(path, {"painted": painted, "borders": borders})


def described(edits: Edits) -> Json:
    return {
        "outlines": [_points(ring).tolist() for ring in edits.exclusions],
        "borders": {str(band): _points(at).tolist() for band, at in sorted(edits.borders.items())},
    }


def _path(study: Study, entry: Entry) -> Path:
    return study.measuring_file(f"edits/{entry.name}")


def _lines_key(entry: Entry) -> str:
    """The plate says which fields the lines have."""
    return f"{entry.result}/{entry.plate}"


def _places(study: Study, entry: Entry) -> tuple[str, list[Box]]:
    """The image's digest, and where its sections lie."""
    study.check_unchanged(entry)
    header = read_header(study.record(entry.name))
    return header["source"]["digest"], [Box(*section["box"]) for section in header["sections"]]


def _lies_on(paint: Json, digest: str, box: Box) -> bool:
    """Whether it was painted on this section, though a new fit may have framed that otherwise."""
    then = Box(*paint["box"])
    shared = then.clipped(box)
    if paint["image"] != digest or shared.is_empty:
        return False
    return 2 * shared.width * shared.height > min(each.width * each.height for each in (then, box))


def _points(points: object) -> Array:
    return np.array(points, float).reshape(-1, 2)
