"""What the commands for 3D scans show while they run."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from swarmseg.cli.terminal import ending_on_errors, progress_bar, say, silence_decoders
from swarmseg.jobs import Job
from swarmseg.study.scans.batch import Notice, ScanBatch
from swarmseg.study.scans.products import Product

_FATES = {"done": "done", "failed": "failed", "skipped": "done before", "kept": "kept as reviewed"}


def follow_scans(
    product: Product,
    start: Callable[[Callable[[Notice], None]], Job[ScanBatch]],
    in_words: Callable[[Sequence[Mapping[str, Any]]], str],
    folder: Path,
) -> int:
    """Run the batch, and return the exit status. `in_words` sums up a scan's table."""

    def tell(notice: Notice) -> None:
        if notice.message:
            say(f"{notice.name}: {notice.message}", is_error=notice.fate == "failed")
        if notice.rows is not None:
            rows = [dict(zip(product.columns, row, strict=True)) for row in notice.rows]
            say(f"{notice.name}: {in_words(rows)}")

    silence_decoders()
    with ending_on_errors(folder), progress_bar(1, shows_time=False) as bar:
        batch = bar.follow(start(tell), 0)
    for note in batch.notes:
        say(note)
    fates = batch.fates
    counts = ", ".join(f"{fates[fate]} {words}" for fate, words in _FATES.items() if fates[fate])
    say(f"{counts}." + (f" The results are in {folder}" if set(fates) != {"failed"} else ""))
    if fates["kept"]:
        say("--replace-reviewed replaces reviewed results too.")
    return 1 if fates["failed"] else 0
