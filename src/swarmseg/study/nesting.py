"""Where one study ends and another begins.

Grades lie at a study's top. So if a folder above or below it were taken for the study, the same
records would be seen without their grades, and a batch would replace them.
"""

from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.study.summary import read_summary


def is_study(folder: Path) -> bool:
    """A kill may come before the first summary, and a copy may lack the hidden lock."""
    try:
        return (folder / ".lock").is_file() or bool(read_summary(folder)[1])
    except InputError, OSError:
        return False


def refuse_a_part(folder: Path) -> None:
    """Raise an `InputError` if the folder holds records of a study further up."""
    if not folder.is_dir() or is_study(folder):
        return
    place = folder.resolve()
    whole = next(filter(is_study, place.parents), None)
    if whole and any((whole / row["file"]).is_relative_to(place) for row in read_summary(whole)[1]):
        raise InputError(f"{folder} is a part of the study {whole}; choose that folder")


def no_results(folder: Path) -> InputError:
    """For a folder without records. The user may have stopped one folder short."""
    within = next(filter(is_study, sorted(folder.glob("[!.]*/"))), None)
    advice = f"did you mean {within}?" if within else "choose the folder that a batch wrote to"
    return InputError(f"{folder} holds no results; {advice}")


def is_in_another_study(folder: Path, name: str) -> bool:
    return any(is_study(folder / above) for above in Path(name).parents[:-1])
