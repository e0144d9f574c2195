"""File one result that was made in the viewer."""

from collections.abc import Iterable
from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.images.scan_source import ScanSource
from swarmseg.images.volume import Volume
from swarmseg.study.names import plain_name
from swarmseg.study.scans.filing import filed_names
from swarmseg.study.scans.finding import absolute, names_for
from swarmseg.study.scans.folder import Leave, Outcome, Record, ResultFolder
from swarmseg.study.scans.identity import Identity, remember
from swarmseg.study.scans.overview import Overview
from swarmseg.study.scans.products import Product


def identity_of(volume: Volume) -> Identity:
    if volume.path and volume.path.exists():
        return Identity.of(volume.path)
    return Identity(place=None, content=ScanSource.of(volume).digest)


def save_outcome(
    outcome: Outcome, product: Product, volume: Volume, root: Path, masks: Iterable[Path] = ()
) -> ResultFolder:
    """Into the folder itself, or beside the other scans if it holds those of a batch."""
    root, record = absolute(root), outcome.record
    if Overview(root, product).exists:
        scan = volume.path or root / plain_name(volume.name)
        root /= filed_names(root, product, {scan: next(names_for(scan))})[scan]
    folder = ResultFolder(root, product)
    if not _holds_the_same(folder, record):
        try:
            folder.check(record.scan, [*filter(None, [volume.path]), *masks], Leave())
        except InputError as error:
            cause = str(error).partition("; choose another folder")[0]
            raise InputError(f"Not saved: {cause}. Choose another folder.") from None
        folder.store(outcome)
    if volume.path:
        remember(record.scan, volume.path)
    if overview := Overview.above(folder):
        overview.write({folder.path.relative_to(overview.root).as_posix(): None})
    return folder


def _holds_the_same(folder: ResultFolder, record: Record) -> bool:
    """Another version may have made something else of the same scan and recipe."""
    stored = folder.record()
    return (
        stored is not None
        and folder.holds(record.scan, record.recipe)
        and stored.details == record.model_dump(mode="json")["details"]
    )
