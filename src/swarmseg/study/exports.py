"""A study's results in the formats of other programs: grades.csv, and ROIs for ImageJ."""

from pathlib import Path
from typing import NamedTuple

from swarmseg.errors import InputError
from swarmseg.jobs import Job, Progress, drain, within
from swarmseg.study.folder import Study
from swarmseg.study.grade_table import write_grade_table
from swarmseg.study.reading import reading_job
from swarmseg.study.roi_sets import ROI_SET_SUFFIX, update_roi_set


class Exported(NamedTuple):
    grades: Path
    roi_sets: list[Path]
    problems: list[str]
    """A message for each record that could not be read, and each RoiSet that is not ours."""


def export(study: Study) -> Exported:
    """Write grades.csv, and `<name>.RoiSet.zip` beside each record that has lines."""
    return drain(export_job(study))


def export_job(study: Study) -> Job[Exported]:
    entries, unreadable = yield from within(0, 0.1, reading_job(study))
    exported = Exported(write_grade_table(study, entries), [], unreadable)
    names = list(dict.fromkeys(entry.name for entry in entries))
    for index, name in enumerate(names):
        yield Progress("Writing ROIs", 0.1 + 0.9 * index / len(names))
        path = study.folder / f"{name}{ROI_SET_SUFFIX}"
        try:
            if update_roi_set(study.load(name), path):
                exported.roi_sets.append(path)
        except InputError as error:
            exported.problems.append(str(error))
    return exported
