"""The work of `swarmseg locate`, apart from its options so that `--help` need not import it."""

from collections import Counter
from pathlib import Path

from swarmseg.cli.terminal import is_interrupt, progress_bar, say, silence_decoders
from swarmseg.errors import InputError
from swarmseg.images.reading import SECTION_SUFFIXES, read_section
from swarmseg.jobs import Job, Progress
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.pipeline import locate_job
from swarmseg.sections.results import Status
from swarmseg.study.folder import Study
from swarmseg.study.names import RECORD_SUFFIX, find_images, free_name
from swarmseg.study.overlay import fit_in_words
from swarmseg.study.saving import save


def locate_all(inputs: list[Path], folder: Path, parameters: LocateParameters, seed: int) -> int:
    """Locate and save each image, and return the exit status."""
    silence_decoders()
    tally: Counter[Status] = Counter()
    try:
        images = find_images(inputs)
        if not images:
            searched = ", ".join(map(str, inputs))
            raise InputError(f"no images ({' '.join(SECTION_SUFFIXES)}) in {searched}")
        Study(folder).prepare()
        with progress_bar(len(images)) as bar:
            for index, (path, name) in enumerate(images.items()):
                tally.update(bar.follow(_locate_one(path, name, folder, parameters, seed), index))
    except InputError as error:
        say(f"Error: {error}", is_error=True)
        return 1
    except OSError as error:
        say(f"Error: cannot write {error.filename or folder}: {error.strerror}", is_error=True)
        return 1
    counts = [f"{tally[status]} {status.replace('_', ' ')}" for status in Status if tally[status]]
    say(f"{', '.join(counts)}. The results are in {folder}")
    return 1 if tally[Status.FAILED] else 0


def _locate_one(
    path: Path, name: str, folder: Path, parameters: LocateParameters, seed: int
) -> Job[list[Status]]:
    yield Progress("Reading", 0)
    try:
        section = read_section(path)
        localization = yield from locate_job(section, parameters, seed=seed)
        record = save(localization, section, folder, name=name)
    except OSError:
        raise  # The results cannot be written, so the other images would fare no better.
    except Exception as error:
        if is_interrupt(error):
            raise KeyboardInterrupt from None
        cause = _cause(error, path)
        say(f"{name}: {cause}", is_error=True)
        Study(folder).summarize([], {free_name(folder, name, path): cause})
        return [Status.FAILED]
    filed_as = record.relative_to(folder).as_posix().removesuffix(RECORD_SUFFIX)
    for number, fit in enumerate(localization.fits, 1):
        which = f", section {number}" if len(localization.fits) > 1 else ""
        say(f"{filed_as}{which}: {fit_in_words(fit)}")
    return [fit.status for fit in localization.fits]


def _cause(error: Exception, path: Path) -> str:
    if isinstance(error, InputError):
        return str(error).removeprefix(f"{path.name}: ")
    return f"a fault in swarmseg, please report it ({error!r})"
