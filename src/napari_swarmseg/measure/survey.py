"""A whole study's numbers, sorted for the plots."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from swarmseg.study.measurements.table import Measurements, Standing

BY_SUBFIELD, BY_ANIMAL, BY_GROUP = "sections by subfield", "sections by animal", "animals by group"
QUANTITIES = {
    "Above neuropil": "mean_above_neuropil",
    "Mean": "mean",
    "Ratio to neuropil": "ratio_to_neuropil",
    "Expressing share": "expressing_share",
    "Thickness (µm)": "thickness_um",
    "Length (µm)": "length_um",
    "Area (µm²)": "area_um2",
    "Thickness (px)": "thickness_px",
}
_SIZES = "thickness", "length", "area"


class Rows(NamedTuple):
    """Those of the layers, from the sections that count."""

    sections: list[dict[str, Any]]
    animals: list[dict[str, Any]]


@dataclass(frozen=True)
class Survey:
    standings: dict[tuple[str, int], Standing]
    left_out: str
    stains: dict[str, Rows]
    """What may share a plot: one gene, channel and unit, with the ventral part apart."""
    remarks: list[str]

    def dots(self, stain: str, quantity: str, layout: str) -> dict[tuple[str, str], list[float]]:
        """By category and series, one value for each section or animal: the mean of its rows."""
        column, rows = QUANTITIES[quantity], self.stains[stain]
        values: defaultdict[tuple[str, str], defaultdict[object, list[float]]]
        values = defaultdict(lambda: defaultdict(list))
        for row in rows.animals if layout == BY_GROUP else rows.sections:
            is_cut = column.startswith(_SIZES) and row.get("cut_by_frame")
            if row.get(column) is None or is_cut or (layout == BY_ANIMAL and not row["animal"]):
                continue
            field = row["blade"][:5] if row["blade"] else row["subfield"]
            if layout == BY_GROUP:
                values[field, row["group"] or "no group"][row["animal"]].append(row[column])
            else:
                key = (row["animal"], field) if layout == BY_ANIMAL else (field, "")
                values[key][row["file"], row["section"]].append(row[column])
        return {key: list(map(fmean, values[key].values())) for key in sorted(values)}


def survey_of(measurements: Measurements, remarks: list[str]) -> Survey:
    from swarmseg.study.measurements.animals import animal_rows
    from swarmseg.study.measurements.table import left_out_in_words

    stains: defaultdict[str, Rows] = defaultdict(lambda: Rows([], []))
    for row in measurements.each_row():
        if row["in_summaries"] and row["region"] == "layer":
            stains[_stain(row)].sections.append(row)
    for row in animal_rows(measurements):
        if row.get("region") == "layer":
            stains[_stain(row)].animals.append(row)
    return Survey(
        {each.entry.place: each for each in measurements.sections},
        left_out_in_words(measurements.left_out),
        dict(stains),
        remarks + measurements.notes,
    )


def _stain(row: dict[str, Any]) -> str:
    part = "ventral" if row["part"] == "ventral" else ""
    return ", ".join(filter(None, (row["gene"], row["channel"], row["signal_unit"], part)))
