"""Tables of known nodules, in LUNA16's form, and which scan each row is of."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Self

from swarmseg.errors import InputError
from swarmseg.images.blame import blaming
from swarmseg.lung.froc import UNKNOWN_DIAMETER_MM, Mark
from swarmseg.study.scans.finding import is_dicom_file, stem_of
from swarmseg.tables import Row, read_table

_SCAN_COLUMNS = ("seriesuid", "case", "scan")
_CENTRES = ("coordX", "coordY", "coordZ"), ("x_mm", "y_mm", "z_mm")
_YES, _NO = ("1", "1.0", "true", "yes"), ("0", "0.0", "false", "no")
_COMPLETE = "all_nodules_annotated"


@dataclass
class Truth:
    marks: list[Mark] = field(default_factory=list)
    is_complete: bool = True
    """Whether every nodule of the scan is marked."""


@dataclass(frozen=True)
class Annotations:
    cases: Mapping[str, Truth]
    """By the name that the tables give the scan, in lower case."""

    @classmethod
    def read(cls, nodules: Path, excluded: Path | None = None, cases: Path | None = None) -> Self:
        truths: defaultdict[str, Truth] = defaultdict(Truth)
        headers = [(scan, *centre) for scan in _SCAN_COLUMNS for centre in _CENTRES]
        for table, may_count in (nodules, True), (excluded, False):
            for row in read_table(table, *headers) if table else ():
                truths[_case(row)].marks.append(_mark(row, may_count))
        titles = [(scan, _COMPLETE) for scan in _SCAN_COLUMNS]
        for row in read_table(cases, *titles) if cases else ():
            truths[_case(row)].is_complete = _is_true(row, _COMPLETE)
        return cls(dict(truths))

    def match(self, scans: Mapping[str, Iterable[str]]) -> tuple[dict[str, Truth], list[str]]:
        """The truth of each scan, and remarks on what has no counterpart.

        A scan goes by its name or, failing that, by a part of it or by one of its other names.
        """
        owners = {_key(name): name for name in scans if _key(name) in self.cases}
        by_name = set(owners)
        for name in sorted(scans.keys() - owners.values()):
            keys = map(_key, chain(reversed(PurePosixPath(name).parts), scans[name]))
            if case := next((k for k in keys if k in self.cases and k not in by_name), None):
                if case in owners:
                    raise InputError(
                        f"the annotations of {case} could be of {owners[case]} or of {name}: "
                        "give these names in the table"
                    )
                owners[case] = name
        if not owners:
            raise InputError(
                f"the annotations are of none of these scans: they name "
                f"{_some(self.cases) or 'no scan'}, and the scans are {_some(scans)}"
            )
        truths = {name: self.cases[case] for case, name in owners.items()}
        remarks = []
        if unnamed := [name for name in scans if name not in truths]:
            remarks.append(f"Not annotated, so taken to have no nodules: {_some(unnamed)}")
        if absent := [case for case in self.cases if case not in owners]:
            remarks.append(f"Annotated but not among the scans, so left out: {_some(absent)}")
        return {name: truths.get(name, Truth()) for name in scans}, remarks


def other_names(scan: Path | None) -> Iterator[str]:
    """Its file's, its folders', and the UID of its series, by which LUNA16 goes."""
    from swarmseg.images.formats.dicom_series import series_in, series_of

    if scan is None:
        return
    yield from reversed(scan.parts)
    uid = None
    if scan.is_dir() or is_dicom_file(scan):
        with suppress(InputError), blaming(scan), warnings.catch_warnings(action="ignore"):
            uid = (series_in if scan.is_dir() else series_of)(scan)[0].dataset.SeriesInstanceUID
    if uid:
        yield str(uid)


def _key(name: str) -> str:
    return stem_of(name).replace("\\", "/").casefold()


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:3]) + (f" and {len(listed) - 3} more" if listed[3:] else "")


def _case(row: Row) -> str:
    column = next(each for each in _SCAN_COLUMNS if each in row.cells)
    if not row.text(column):
        raise row.fault("it is empty", column)
    return _key(row.text(column))


def _mark(row: Row, may_count: bool) -> Mark:
    columns = next(each for each in _CENTRES if all(c.casefold() in row.cells for c in each))
    x, y, z = map(row.number, columns)
    # LUNA16 writes −1 where it knows no size.
    diameter = row.number("diameter_mm") if row.text("diameter_mm") else -1
    counts = may_count and ("counts" not in row.cells or _is_true(row, "counts"))
    return Mark(x, y, z, diameter if diameter > 0 else UNKNOWN_DIAMETER_MM, counts)


def _is_true(row: Row, column: str) -> bool:
    cell = row.text(column).casefold().replace(",", ".")
    if cell not in _YES + _NO:
        raise row.fault(f"{cell!r} is neither 1 nor 0", column)
    return cell in _YES
