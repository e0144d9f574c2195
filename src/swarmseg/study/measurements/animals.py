"""One summary for each animal, since its sections are not independent samples."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from swarmseg.sections.measuring.results import Expression, Texture
from swarmseg.study.geojson import Json
from swarmseg.study.measurements.stored import rounded
from swarmseg.study.measurements.table import LeftOut, Measurements, Standing

_WHO = "animal", "group", "gene"
_WHAT = "part", "subfield", "blade", "region", "channel", "signal_unit"
_LEFT_OUT = {f"left_out_{reason.name.lower()}": reason for reason in LeftOut}
_SIZES = "area_{}2", "length_{}", "thickness_{}"
_BY_AREA = (
    *(name for name in Expression._fields if name not in ("median", "sd", "p10", "p90")),
    *Texture._fields,
)
ANIMAL_COLUMNS = (
    *(*_WHO, *_WHAT, "sections", "sections_with_sizes", *_LEFT_OUT),
    *("position_from_mm", "position_to_mm"),
    *(size.format(unit) for unit in ("px", "um") for size in _SIZES),
    *("excluded_share", "atlas_width_share", *_BY_AREA),
)


def animal_rows(measurements: Measurements) -> Iterator[Json]:
    """The two sides are pooled. An animal with nothing that counts has one row, which says why."""
    animals: defaultdict[tuple[str, ...], list[Standing]] = defaultdict(list)
    for section in measurements.sections:
        if section.facts.animal:
            animals[section.facts[:3]].append(section)
    for who, sections in sorted(animals.items()):
        reasons = Counter(section.left_out for section in sections)
        about: Json = dict(zip(_WHO, who, strict=True))
        about |= {column: reasons[reason] for column, reason in _LEFT_OUT.items()}
        alike: defaultdict[tuple[str, ...], list[Json]] = defaultdict(list)
        for row in Measurements(sections).each_row():
            if row["in_summaries"]:
                alike[tuple(row[column] for column in _WHAT)].append(row)
        for what, rows in alike.items():
            yield about | dict(zip(_WHAT, what, strict=True)) | _summary(rows)
        if not alike:
            yield about | {"sections": 0}


def _summary(rows: Sequence[Json]) -> Json:
    scaled = [row for row in rows if row["pixel_size_um"]]
    unit = "um" if scaled else "px"
    area, length, thickness = (size.format(unit) for size in _SIZES)
    # Pixels of unknown size cannot be weighed against µm.
    is_mixed = 0 < len(scaled) < len(rows)
    whole = [row for row in scaled or rows if not row["cut_by_frame"]]
    positions = [row["position_mm"] for row in rows if row["position_mm"] is not None]
    return {
        "sections": _count(rows),
        "sections_with_sizes": _count(whole),
        "position_from_mm": min(positions, default=None),
        "position_to_mm": max(positions, default=None),
        area: _mean(whole, area),
        length: _mean(whole, length),
        thickness: _mean(whole, thickness, length),
        "excluded_share": _mean(rows, "excluded_share"),
        "atlas_width_share": _mean(rows, "atlas_width_share", None if is_mixed else length),
    } | {column: _mean(rows, column, None if is_mixed else area) for column in _BY_AREA}


def _count(rows: Sequence[Json]) -> int:
    return len({(row["file"], row["section"]) for row in rows})


def _mean(rows: Sequence[Json], column: str, weight: str | None = None) -> float | None:
    known = [row for row in rows if row[column] is not None and (weight is None or row[weight])]
    weights = [row[weight] for row in known] if weight else None
    return rounded(fmean([row[column] for row in known], weights)) if known else None
