"""The result of one scan on disk, and what may take its place."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from pydantic import BaseModel

from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.scan_source import ScanSource
from swarmseg.images.source import file_digest
from swarmseg.images.volume import Volume
from swarmseg.images.volume_writing import write_volume
from swarmseg.release import package_version
from swarmseg.study.files import reading_json, set_aside, write_json
from swarmseg.study.folder import ReviewedError
from swarmseg.study.scans.identity import Identity
from swarmseg.study.scans.products import NODULES, Product
from swarmseg.tables import write_table

type Rows = list[list[Any]]


class Record(BaseModel):
    version: str
    scan: Identity
    shape: tuple[int, ...]
    affine: list[list[float]]
    voxel_digest: str
    recipe: dict[str, Any]
    """The parameters, the seed, and fingerprints of whatever else went in."""
    details: dict[str, Any]
    rows: Rows
    files: dict[str, str] | None = None
    """The fingerprint of each file. None while they are being written."""


@dataclass(frozen=True)
class Outcome:
    """A result that is ready to be written, and small enough to leave a worker."""

    record: Record
    volumes: Mapping[str, bytes]

    @classmethod
    def of(
        cls,
        volume: Volume,
        scan: Identity,
        recipe: dict[str, Any],
        arrays: Iterable[tuple[str, Array]],
        rows: Rows,
        details: dict[str, Any],
    ) -> Self:
        with TemporaryDirectory(prefix="swarmseg-") as scratch:
            volumes = {
                name: write_volume(Path(scratch, name), array, volume).read_bytes()
                for name, array in arrays
            }
        record = Record(
            version=package_version(),
            scan=scan,
            shape=volume.shape,
            affine=volume.affine.tolist(),
            voxel_digest=ScanSource.of(volume).digest,
            recipe=recipe,
            details=details,
            rows=rows,
        )
        return cls(record, volumes)


@dataclass(frozen=True)
class Leave:
    """What the user allows a result to replace, beside an untouched one of the same scan."""

    overwrite: bool = False
    replace_reviewed: bool = False


@dataclass(frozen=True)
class ResultFolder:
    path: Path
    product: Product

    @property
    def reviews(self) -> Path:
        return self.path / "reviews"

    @property
    def is_reviewed(self) -> bool:
        return self.product == NODULES and any(self.reviews.glob("[!.]*.json*"))

    def record(self) -> Record | None:
        with reading_json(self.path / self.product.record) as content:
            return Record(**content) if content else None

    def holds(self, scan: Identity, recipe: Mapping[str, Any]) -> bool:
        """Whether this very result is here, and whole."""
        record = self.record()
        return (
            record is not None
            and (record.scan.content, record.recipe) == (scan.content, recipe)
            and record.files is not None
            and all((self.path / name).is_file() for name in self.product.files)
        )

    def check(self, scan: Identity, inputs: Iterable[Path], leave: Leave) -> None:
        """Raise an `InputError` if a new result would destroy something."""
        present = [path for name in self.product.files if (path := self.path / name).exists()]
        for source in filter(os.path.exists, inputs) if present else ():
            if any(map(source.samefile, present)):
                raise InputError(f"a result would overwrite {source}; choose another folder")
        if not leave.overwrite and (fault := self._loss(scan, present)):
            raise InputError(f"{fault}; choose another folder or give --overwrite")
        if self.is_reviewed and not leave.replace_reviewed:
            raise ReviewedError(f"the result in {self.path} has been reviewed, and is kept")

    def store(self, outcome: Outcome) -> None:
        """Call `check` first. After a crash the record says that its files are unfinished."""
        if self.is_reviewed:
            self.reviews.rename(self._copy_to_history() / self.reviews.name)
        self.write_record(outcome.record)
        for name, content in outcome.volumes.items():
            write_atomically(self.path / name, content)
        write_table(self.path / self.product.table, self.product.columns, outcome.record.rows)
        files = {name: file_digest(self.path / name) for name in self.product.files}
        self.write_record(outcome.record.model_copy(update={"files": files}))

    def revise(self, rows: Rows, volumes: Mapping[str, tuple[Array, Volume]]) -> list[str]:
        """Write the table and these volumes again, and tell of edited files that made way."""
        record = self.record()
        assert record
        assert record.files
        paths = [self.path / name for name in (self.product.table, *volumes)]
        notes = [set_aside(paths[0])] if _is_edited(paths[0], record.files) else []
        if edited := [path.name for path in paths[1:] if _is_edited(path, record.files)]:
            notes.append(f"{edited[0]} was edited, and is kept in {self._copy_to_history()}")
        write_table(paths[0], self.product.columns, rows)
        for name, (array, like) in volumes.items():
            write_volume(self.path / name, array, like)
        files = record.files | {path.name: file_digest(path) for path in paths}
        self.write_record(record.model_copy(update={"rows": rows, "files": files}))
        return notes

    def write_record(self, record: Record) -> None:
        write_json(self.path / self.product.record, record.model_dump(mode="json"))

    def _loss(self, scan: Identity, present: Sequence[Path]) -> str:
        record = self.record()
        if record is None:
            return f"{present[0]} is not a result of swarmseg" if present else ""
        if not record.scan.matches(scan):
            return f"{self.path} holds the result of another scan"
        edited = [path for path in present if record.files and _is_edited(path, record.files)]
        return f"{edited[0]} has been edited since swarmseg wrote it" if edited else ""

    def _copy_to_history(self) -> Path:
        history = self.path / "history" / f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}"
        history.mkdir(parents=True)
        for name in (self.product.record, *self.product.files):
            if (self.path / name).exists():
                shutil.copyfile(self.path / name, history / name)
        return history


def results_under(root: Path, product: Product) -> Iterator[tuple[str, ResultFolder]]:
    """Each result in a subfolder with its name, in order."""
    for parent, folders, files in os.walk(root):
        is_result = product.record in files
        folders[:] = sorted(
            name for name in folders if name[0] != "." and not (is_result and name == "history")
        )
        if is_result and Path(parent) != root:
            yield Path(parent).relative_to(root).as_posix(), ResultFolder(Path(parent), product)


def results_in(root: Path, product: Product) -> dict[str, ResultFolder]:
    """The results of many scans, or else the one that the folder itself holds."""
    many = dict(results_under(root, product))
    if (root / product.record).exists() and not (many and (root / product.overview).exists()):
        return {root.name: ResultFolder(root, product)}
    if not many:
        raise InputError(f"{root} holds no results of swarmseg {product.command}")
    return many


def _is_edited(path: Path, files: Mapping[str, str]) -> bool:
    return path.is_file() and file_digest(path) != files.get(path.name)
