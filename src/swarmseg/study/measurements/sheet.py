"""The user's table that gives each section's animal, group and gene."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from swarmseg.errors import InputError
from swarmseg.images.reading import SECTION_SUFFIXES
from swarmseg.sections.measuring.parameters import MeasureParameters
from swarmseg.study.entries import Entry
from swarmseg.study.folder import Study
from swarmseg.tables import Row, column_key, read_table

_FILE_TITLES = "file", "file_name", "filename", "image"
_TITLES = {
    "animal": ("animal", "animal_id", "mouse", "mouse_id"),
    "group": ("group",),
    "gene": ("gene", "gene_symbol"),
    "side": ("side", "hemisphere"),
    "pixel_size": tuple(
        column_key(f"pixel size {unit}") for unit in ("um", "µm", "um/px", "µm/px", "")
    ),
}
_SIDES = {"left": "left", "l": "left", "right": "right", "r": "right"}
_SUFFIX = re.compile(rf"(\.ome)?({'|'.join(map(re.escape, SECTION_SUFFIXES))})$")


class Facts(NamedTuple):
    """What the sheet says of one section."""

    animal: str = ""
    group: str = ""
    gene: str = ""
    side: str = ""
    pixel_size: float | None = None


@dataclass
class Sheet:
    said: defaultdict[tuple[str, int | None], dict[str, Any]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    """By an image's name, and a section's number or None for them all."""
    notes: list[str] = field(default_factory=list)
    """About rows that match no image, and the like."""

    def of(self, entry: Entry) -> Facts:
        """A section's own row goes before its image's."""
        image, section = (self.said.get((entry.name, each), {}) for each in (None, entry.section))
        return Facts(**image | section)


def read_sheet(path: Path | None, study: Study, entries: Sequence[Entry]) -> Sheet:
    """Match the rows to all of a study's entries. What is ambiguous is an `InputError`."""
    sheet = Sheet()
    if path is None:
        return sheet
    rows = read_table(path, *([title] for title in _FILE_TITLES))
    if not rows:
        raise InputError(f"{path.name}: it has no rows")
    file_column, columns = _columns(rows[0])
    sections = {entry.name: entry.sections for entry in entries}
    images = _Images(study, sections)
    spellings: dict[tuple[str, str], str] = {}
    origins: dict[tuple[str, int | None, str], int] = {}
    for row in rows:
        name = images.named(row, file_column)
        number = row.whole_number("section") if row.text("section") else None
        if name is None:
            sheet.notes.append(str(row.fault(f"no image is named {row.text(file_column)!r}")))
        elif number is not None and not 1 <= number <= sections[name]:
            sheet.notes.append(str(row.fault(f"{name} has no section {number}")))
        else:
            for fact, value in _facts(row, columns, spellings):
                earlier = sheet.said[name, number].setdefault(fact, value)
                origin = origins.setdefault((name, number, fact), row.position)
                if earlier != value:
                    cause = f"{name} has {value!r} here, but {earlier!r} in row {origin}"
                    raise row.fault(cause, columns[fact])
    sheet.notes += [f"{path.name}: {note}" for note in _doubts(list(map(sheet.of, entries)))]
    return sheet


class _Images:
    """Finds an image by its name or the end of its path, in any case, with or without suffix."""

    def __init__(self, study: Study, names: Iterable[str]) -> None:
        self._names = set(names)
        self._by_file: defaultdict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        for name in sorted(self._names):
            for parts in map(_parts, (name, str(study.source(name).path or name))):
                for file in {parts[-1], _SUFFIX.sub("", parts[-1]), Path(parts[-1]).stem}:
                    self._by_file[file].append((name, parts[:-1]))

    def named(self, row: Row, column: str) -> str | None:
        typed = row.text(column)
        if typed in self._names:
            return typed
        *folders, file = _parts(typed)
        depths: defaultdict[int, set[str]] = defaultdict(set)
        for name, own in self._by_file.get(file, []):
            alike = [a == b for a, b in zip(folders[::-1], own[::-1], strict=False)]
            depths[[*alike, False].index(False)].add(name)
        if not depths:
            return None
        # `mouse2/s1.jpg` is not `mouse1/s1.jpg`, but the path may be another computer's.
        if folders and not max(depths) and not re.match(r"[/\\]|\w:", typed):
            return None
        first, *others = sorted(depths[max(depths)])
        if others:
            raise row.fault(f"{typed!r} may be {first} or {others[0]}; give one of these", column)
        return first


def _parts(path: str) -> list[str]:
    plain = unicodedata.normalize("NFC", path).casefold()
    return [part for part in re.split(r"[/\\]", plain) if part not in ("", ".", "..")] or [""]


def _columns(row: Row) -> tuple[str, dict[str, str]]:
    """The column of the files, and that of each fact which the sheet gives."""
    columns = {
        fact: title
        for fact, titles in _TITLES.items()
        for title in reversed(titles)
        if title in row.cells
    }
    for title in row.cells:
        if title.startswith("pixel") and "pixel_size" not in columns:
            raise InputError(f"{row.path.name}: give pixel sizes in µm, under pixel_size_um")
    if not columns:
        raise InputError(
            f"{row.path.name}: it has no column animal, group, gene, side or pixel_size_um"
        )
    return next(title for title in _FILE_TITLES if title in row.cells), columns


def _facts(
    row: Row, columns: dict[str, str], spellings: dict[tuple[str, str], str]
) -> Iterator[tuple[str, object]]:
    """`WT` and `wt` are one group, spelled as it first was."""
    for fact, column in columns.items():
        if not (text := " ".join(row.text(column).split())):
            continue
        if fact == "pixel_size":
            size = row.number(column)
            try:
                yield fact, MeasureParameters.checked(pixel_size=size).pixel_size
            except InputError as error:
                raise row.fault(str(error).removeprefix("pixel_size: "), column) from None
        elif fact != "side":
            yield fact, spellings.setdefault((fact, text.casefold()), text)
        elif text.casefold() in _SIDES:
            yield fact, _SIDES[text.casefold()]
        else:
            raise row.fault(f"{text!r} is neither left nor right", column)


def _doubts(sections: list[Facts]) -> Iterator[str]:
    groups: defaultdict[str, set[str]] = defaultdict(set)
    for facts in sections:
        groups[facts.animal].add(facts.group)
    if groups.pop("", None) and groups:
        count = sum(not facts.animal for facts in sections)
        yield f"sections without an animal, which no animal's summary holds: {count}"
    for animal, own in groups.items():
        if len(own) > 1:
            listed = " and ".join(map(repr, sorted(own)))
            yield f"animal {animal} is in the groups {listed}, and is summarized once in each"
