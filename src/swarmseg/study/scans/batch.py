"""Work through many scans, into one folder, and pick up where a run left off."""

import errno
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from swarmseg.batch.attempts import Failure
from swarmseg.batch.engine import check_workers, map_job, workers_for
from swarmseg.errors import InputError
from swarmseg.images.volume import Volume
from swarmseg.images.volume_reading import read_volume
from swarmseg.jobs import Job, Progress
from swarmseg.study.folder import ReviewedError
from swarmseg.study.scans.filing import filed_names
from swarmseg.study.scans.finding import absolute, find_scans
from swarmseg.study.scans.folder import Leave, Outcome, Record, ResultFolder, Rows
from swarmseg.study.scans.identity import Identity, content_of, fingerprint, place_of, remember
from swarmseg.study.scans.overview import Overview
from swarmseg.study.scans.pairing import Pairing
from swarmseg.study.scans.products import Product

type Analysis = Callable[[Volume, dict[str, Volume], Identity, dict[str, Any]], Job[Outcome]]
"""From a scan, its masks by their roles, its identity and the whole recipe."""

_FAULTS_OF_THE_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class Notice(NamedTuple):
    """What became of one scan."""

    name: str
    fate: Literal["done", "skipped", "kept", "failed"]
    message: str = ""
    rows: Rows | None = None


@dataclass(frozen=True)
class Order:
    """What to do with which scans, and where."""

    inputs: Sequence[Path]
    out: Path
    workers: int | None = None
    scheduler: str | None = None
    leave: Leave = field(default_factory=Leave)
    pairings: Sequence[Pairing] = ()

    @property
    def fingerprint(self) -> str:
        """The same for each run on the same files and folders."""
        return fingerprint(*sorted(place_of(absolute(path)).encode() for path in self.inputs))

    def scans(self) -> dict[Path, str]:
        return find_scans(
            self.inputs,
            lambda scans: {mask for each in self.pairings for mask in each.masks_among(scans)},
        )

    def crew(self, product: Product) -> dict[str, Any]:
        """The arguments of `map_job` that say who does the work."""
        if self.workers is None and self.scheduler is None:
            return {"workers": workers_for(product.bytes_a_scan)}
        return {"workers": self.workers, "scheduler": self.scheduler}


@dataclass
class ScanBatch:
    notices: list[Notice] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def fates(self) -> Counter[str]:
        return Counter(notice.fate for notice in self.notices)


@dataclass(frozen=True)
class _Task:
    scan: Path
    name: str
    masks: Mapping[str, Path | InputError]

    def mask_files(self) -> dict[str, Path]:
        for mask in self.masks.values():
            if isinstance(mask, InputError):
                raise mask
        return {role: mask for role, mask in self.masks.items() if isinstance(mask, Path)}

    def recipe(self, shared: Mapping[str, Any]) -> dict[str, Any]:
        return {**shared, **{role: content_of(mask) for role, mask in self.mask_files().items()}}


def scans_job(
    product: Product,
    analysis: Analysis,
    recipe: Mapping[str, Any],
    order: Order,
    notify: Callable[[Notice], object] = lambda notice: None,
) -> Job[ScanBatch]:
    """`recipe` is all that the scans share. `notify` hears of each once its result is on disk."""
    check_workers(order.workers, order.scheduler)
    yield Progress("Looking for scans", 0.0)
    scans, root = order.scans(), absolute(order.out)
    masks = {each.role: each.paired(scans) for each in order.pairings}
    overview = Overview(root, product)
    is_many = len(scans) > 1 or overview.exists
    names = filed_names(root, product, scans) if is_many else scans
    tasks = [
        _Task(scan, name, {role: paired[scan] for role, paired in masks.items()})
        for scan, name in names.items()
    ]
    inputs = [*scans, *(m for task in tasks for m in task.masks.values() if isinstance(m, Path))]
    run = _Run(root, product, is_many, recipe, inputs, order.leave, notify)
    root.mkdir(parents=True, exist_ok=True)
    try:
        work = partial(_work, analysis, recipe)
        yield from map_job(work, tasks, run.file, is_due=run.is_due, **order.crew(product))
    finally:  # Also after Ctrl+C, so that the table lists what is done.
        if is_many:
            run.batch.notes += overview.write(run.news, order.fingerprint)
    if is_many and (root / product.record).exists():
        run.batch.notes.append(
            f"{root / product.table} is of an earlier run on one scan, and is left as it was"
        )
    return run.batch


def _work(analysis: Analysis, recipe: Mapping[str, Any], task: _Task) -> Job[Outcome]:
    """A worker's part, which is all but the writing."""
    yield Progress("Reading", 0.0)
    identity, whole_recipe = Identity.of(task.scan), task.recipe(recipe)
    masks = {role: read_volume(path) for role, path in task.mask_files().items()}
    return (yield from analysis(read_volume(task.scan), masks, identity, whole_recipe))


def _why_replaced(earlier: Record, new: Record) -> str:
    if earlier.scan.content != new.scan.content:
        return "the scan has changed, so its result was replaced"
    return "its result with other options was replaced" if earlier.recipe != new.recipe else ""


@dataclass
class _Run:
    root: Path
    product: Product
    is_many: bool
    recipe: Mapping[str, Any]
    inputs: Iterable[Path]
    leave: Leave
    notify: Callable[[Notice], object]
    batch: ScanBatch = field(default_factory=ScanBatch)

    @property
    def news(self) -> dict[str, str | None]:
        return {
            each.name: each.message if each.fate == "failed" else None
            for each in self.batch.notices
        }

    def is_due(self, task: _Task) -> bool:
        with self._on_its_own(task):
            folder, recipe = self._folder(task), task.recipe(self.recipe)
            if not any((folder.path / name).exists() for name in self._names()):
                return True
            identity = Identity.of(task.scan)
            with suppress(InputError):  # `check` reports a damaged record.
                if folder.holds(identity, recipe) and not self.leave.overwrite:
                    remember(identity, task.scan)
                    self._note(Notice(task.name, "skipped"))
                    return False
            folder.check(identity, self.inputs, self.leave)
            return True
        return False

    def file(self, task: _Task, outcome: Outcome | Failure) -> None:
        with self._on_its_own(task):
            if isinstance(outcome, Failure):
                raise InputError(outcome.cause)
            folder, identity = self._folder(task), outcome.record.scan
            folder.check(identity, self.inputs, self.leave)  # Someone may have reviewed it since.
            earlier = None if self.leave.overwrite else folder.record()
            folder.store(outcome)
            remember(identity, task.scan)
            remark = _why_replaced(earlier, outcome.record) if earlier else ""
            self._note(Notice(task.name, "done", remark, outcome.record.rows))

    def _names(self) -> tuple[str, ...]:
        return self.product.record, *self.product.files

    def _folder(self, task: _Task) -> ResultFolder:
        return ResultFolder(self.root / task.name if self.is_many else self.root, self.product)

    @contextmanager
    def _on_its_own(self, task: _Task) -> Iterator[None]:
        """What is wrong with one scan ends the block, and not the batch."""
        try:
            yield
        except OSError as error:
            if error.errno in _FAULTS_OF_THE_DISK:
                raise
            self._note(Notice(task.name, "failed", f"cannot write its result: {error.strerror}"))
        except InputError as error:
            cause = str(error).removeprefix(f"{task.scan.name}: ")
            fate: Literal["kept", "failed"]
            fate = "kept" if isinstance(error, ReviewedError) else "failed"
            self._note(Notice(task.name, fate, cause))

    def _note(self, notice: Notice) -> None:
        self.batch.notices.append(notice)
        self.notify(notice)
