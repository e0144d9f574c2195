"""The work of `swarmseg locate`, apart from its options so that `--help` need not import it."""

from pathlib import Path

from swarmseg.cli.terminal import ending_on_errors, progress_bar, say, silence_decoders
from swarmseg.jobs import Job
from swarmseg.study.batch import Batch, Notice
from swarmseg.study.wording import fit_in_words


def follow_batch(job: Job[Batch], folder: Path) -> int:
    """Run the batch, and return the exit status."""
    silence_decoders()
    with ending_on_errors(folder), progress_bar(1, shows_time=False) as bar:
        batch = bar.follow(job, 0)
    say(f"{batch}. The results are in {folder}")
    if batch.kept:
        say("--replace-reviewed replaces graded and corrected results too.")
    if batch.warning:
        say(f"Error: {batch.warning}", is_error=True)
    return 1 if batch.failed or batch.warning else 0


def tell(notice: Notice) -> None:
    if notice.message:
        say(f"{notice.name}: {notice.message}", is_error=notice.fate != "kept")
    for number, fit in enumerate(notice.fits, 1):
        which = f", section {number}" if len(notice.fits) > 1 else ""
        say(f"{notice.name}{which}: {fit_in_words(fit)}")
