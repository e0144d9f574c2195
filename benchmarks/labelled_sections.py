"""The real sections with their labels, and the grader that compares a fit with them."""

import importlib.util
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from swarmseg import Section, read_section
from swarmseg.atlas.drawings import UM_PER_UNIT
from swarmseg.atlas.plates import Plate

PHOTOGRAPH_UM = 16 * UM_PER_UNIT


@dataclass(frozen=True)
class Case:
    data: Path
    name: str
    section: Section
    label: dict | None
    """As in labels.json. None where there is no hippocampus."""

    @property
    def source(self) -> str:
        """The brain or series, as far as the file's name tells."""
        name = Path(self.name).name
        return "_".join(re.split(r"[-_]", re.sub(r"^plate\d+", "atlas_plate", name))[:2])

    def grade(self, lines) -> tuple[str, str]:
        if self.label is None:
            return "error", "there is no hippocampus"
        traced = {}
        for line in lines:
            traced.setdefault(line.layer, []).append(line.points - 0.5)
        return _grader(self.data)(self.label, traced)


def real_cases(data: Path, *folders: str) -> Iterator[Case]:
    labels = json.loads((data / "mouse/labels.json").read_bytes())
    for folder in folders:
        for path in sorted((data / "mouse" / folder).iterdir()):
            name = f"{folder}/{path.name}"
            yield Case(data, name, read_section(path), labels.get(name))


def photograph(data: Path, plate: Plate) -> Case:
    """A sagittal plate's Nissl photograph, labelled by the drawing of Allen's anatomists."""
    path = sorted((data / "mouse/atlas/sagittal").glob("*.jpg"))[plate.number - 1]
    return drawn_on(data, path, plate)


def drawn_on(data: Path, path: Path, plate: Plate) -> Case:
    section = read_section(path)
    label = {"size": section.source.size, "um_per_px": PHOTOGRAPH_UM, "layers": [], "maybe": []}
    for curve in plate.curves:
        line = np.column_stack([curve.points, curve.half_widths]) / PHOTOGRAPH_UM - [0.5, 0.5, 0]
        kind = "maybe" if curve.part == "ventral" else "layers"
        label[kind].append({"name": curve.layer, "line": line})
    label["plates"] = [plate.number, plate.number]
    return Case(data, f"atlas/{path.name}", section, label if plate.curves else None)


@cache
def _grader(data: Path):
    spec = importlib.util.spec_from_file_location("grader", data.parent / "tools/grade_sections.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.grade
