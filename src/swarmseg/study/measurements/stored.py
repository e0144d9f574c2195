"""One section's numbers on disk, so that it is not measured again until they are stale."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from swarmseg.geometry import Array
from swarmseg.sections.measuring.results import Measurement
from swarmseg.study.entries import Entry
from swarmseg.study.files import DamagedError, reading_json, write_json
from swarmseg.study.folder import Study
from swarmseg.study.geojson import Json
from swarmseg.study.measurements.orders import Order

PROFILE_STEPS = 50


class Stored(NamedTuple):
    """Plain values, with None for a number that is not known."""

    gene: str
    """That of a section downloaded from Allen."""
    position_mm: float | None
    pixel_size_um: float | None
    readings: list[Json]
    """The `cells` of each reading."""
    profiles: list[Json]
    """One for each band and channel, with lists of a value for each step."""


def stored_form(measurement: Measurement, gene: str, position_mm: float | None) -> Stored:
    readings = [
        {column: _plain(value) for column, value in reading.cells().items()}
        for reading in measurement.readings
    ]
    return Stored(gene, position_mm, measurement.pixel_size, readings, list(_profiles(measurement)))


def write_stored(study: Study, order: Order, stored: Stored) -> None:
    write_json(_path(study, order.entry), {"fingerprint": order.fingerprint} | stored._asdict())


def read_stored(study: Study, order: Order) -> Stored | None:
    """None if the section has to be measured: for the first time, or again."""
    try:
        with reading_json(_path(study, order.entry)) as saved:
            if saved.get("fingerprint") == order.fingerprint:
                return Stored(*(saved[field] for field in Stored._fields))
    except DamagedError:
        pass  # It holds nothing that cannot be computed again.
    return None


def _path(study: Study, entry: Entry) -> Path:
    return study.measuring_file(f"sections/{entry.name}.{entry.section}")


def _profiles(measurement: Measurement) -> Iterator[Json]:
    bands = zip(measurement.bands, measurement.profiles, strict=True)
    for number, (band, profile) in enumerate(bands, 1):
        count = len(band.centre)
        steps = np.array_split(np.arange(count), min(count, PROFILE_STEPS))
        middles, fields = [float(step[0] + step[-1]) / 2 for step in steps], list(band.stretches())
        stretches = [next(each for each in fields if at < each.points.stop) for at in middles]
        shares, length = [at / (count - 1) for at in middles], band.step * (count - 1)
        for index, channel in enumerate(measurement.channels):
            yield {
                "side": band.side,
                "part": band.part,
                "layer": band.layer,
                "line": number,
                "channel": channel,
                "signal_unit": measurement.signal_unit,
                "subfield": [each.subfield for each in stretches],
                "blade": [each.blade for each in stretches],
                "along_share": [rounded(share) for share in shares],
                "along_px": [rounded(share * length) for share in shares],
                "mean": _means(profile.layer[:, index], steps),
                "neuropil_mean": _means(profile.neuropil[:, index], steps),
            }


def _means(values: Array, steps: list[Array]) -> list[float | None]:
    starts, is_known = [step[0] for step in steps], np.isfinite(values)
    sums = np.add.reduceat(np.where(is_known, values, 0), starts).tolist()
    counts = np.add.reduceat(is_known.astype(int), starts).tolist()
    return [rounded(total / n) if n else None for total, n in zip(sums, counts, strict=True)]


def _plain(value: object) -> object:
    value = value.item() if isinstance(value, np.generic) else value
    return rounded(value) if isinstance(value, float) else value


def rounded(number: float) -> float | None:
    return float(f"{number:.6g}") if math.isfinite(number) else None
