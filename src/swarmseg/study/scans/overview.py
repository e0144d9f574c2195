"""The table over all the scans of a folder."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from swarmseg.errors import InputError
from swarmseg.images.source import file_digest
from swarmseg.study.entries import name_order
from swarmseg.study.files import reading_json, set_aside, write_json
from swarmseg.study.growths import RECORD_SUFFIX
from swarmseg.study.scans.folder import ResultFolder, results_under
from swarmseg.study.scans.products import Product
from swarmseg.tables import write_table


class Overview:
    """It is made from the records alone, so it can always be made again."""

    def __init__(self, root: Path, product: Product) -> None:
        self.root, self._product = root, product
        self._table = root / product.overview
        self._record = root / (product.overview + RECORD_SUFFIX)

    @classmethod
    def above(cls, folder: ResultFolder) -> Overview | None:
        """The one that lists a result, if there is any."""
        candidates = (cls(parent, folder.product) for parent in folder.path.parents)
        return next((each for each in candidates if each.exists), None)

    @property
    def exists(self) -> bool:
        return self._record.exists()

    def failures(self) -> dict[str, str]:
        with reading_json(self._record) as content:
            return dict(content.get("failed", {}))

    def write(self, news: Mapping[str, str | None], run: str = "") -> list[str]:
        """`news` has why each scan failed, or None if it did not. Tells of an edited table.

        A `run` forgets its own earlier failures, so that a file that was taken away leaves no row.
        """
        with reading_json(self._record) as content:
            digest, runs = content.get("digest"), dict(content.get("runs", {}))
        earlier = {name: why for name, why in self.failures().items() if runs.get(name) != run}
        failed = {name: cause for name, cause in {**earlier, **news}.items() if cause}
        runs = {name: run if name in news else runs.get(name) for name in failed}
        rows = sorted(self._rows(failed), key=lambda row: name_order(row[0]))
        is_edited = self._table.is_file() and file_digest(self._table) != digest
        notes = [set_aside(self._table)] if is_edited else []
        write_table(self._table, ["scan", "status", *self._product.columns, "message"], rows)
        write_json(
            self._record, {"digest": file_digest(self._table), "failed": failed, "runs": runs}
        )
        return notes

    def _rows(self, failed: Mapping[str, str]) -> Iterator[list[Any]]:
        blank, failed = [None] * len(self._product.columns), dict(failed)
        for name, folder in results_under(self.root, self._product):
            try:
                record = folder.record()
            except InputError:
                record = None
            if record is None or record.files is None:
                failed.setdefault(name, "its result is damaged or unfinished")
            elif name not in failed:
                yield from ([name, "done", *row, None] for row in record.rows or [blank])
        yield from ([name, "failed", *blank, cause] for name, cause in failed.items())
