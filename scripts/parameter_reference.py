"""Write docs/parameters.md from the parameters' declarations.

usage: python -m scripts.parameter_reference
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from swarmseg import (
    GrowParameters,
    LocateParameters,
    MeasureParameters,
    NoduleParameters,
    TissueParameters,
    TrainParameters,
)
from swarmseg.allen.parameters import AllenParameters
from swarmseg.parameters import Parameters, bounds_of, unit_of
from swarmseg.study.clusters.parameters import ClusterParameters

PAGE = Path(__file__).parents[1] / "docs" / "parameters.md"
MODELS = {
    "locate": LocateParameters,
    "measure": MeasureParameters,
    "cluster": ClusterParameters,
    "train": TrainParameters,
    "allen": AllenParameters,
    "grow": GrowParameters,
    "nodules": NoduleParameters,
    "tissues": TissueParameters,
}
OPENING = """# Parameters

Each parameter is a keyword in Python, a field in the docks, and an option of its command:
`pixel_size` is `--pixel-size`. `fit.particles` is `fit={"particles": 40}` and `--fit-particles 40`.
`python -m scripts.parameter_reference` writes this page.
"""


def reference() -> str:
    heading = "| Parameter | Default | Values | Meaning |\n|---|---|---|---|\n"
    tables = (f"\n## `{name}`\n\n{heading}{''.join(_rows(each))}" for name, each in MODELS.items())
    return OPENING + "".join(tables)


def _rows(model: type[Parameters], prefix: str = "") -> Iterator[str]:
    for name, field in model.model_fields.items():
        if isinstance(field.default, Parameters):
            yield from _rows(type(field.default), f"{prefix}{name}.")
        else:
            default = "" if field.default is None else f"`{field.default}`"
            yield f"| `{prefix}{name}` | {default} | {_values(field)} | {field.description} |\n"


def _values(field: FieldInfo) -> str:
    for kind in (field.annotation, *get_args(field.annotation)):
        if get_origin(kind) is Literal:
            return ", ".join(f"`{choice}`" for choice in get_args(kind))
    return f"{bounds_of(field)} {unit_of(field)}".strip()


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
