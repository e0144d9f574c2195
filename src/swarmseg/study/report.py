"""report.html: a study's tally, failures and overlays on one page that needs no network."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.jobs import Job, Progress, drain, within
from swarmseg.release import package_version
from swarmseg.sections.results import Status
from swarmseg.study import tally
from swarmseg.study.folder import Study
from swarmseg.study.gallery import cards_job, status_of
from swarmseg.study.grade_table import write_grade_table
from swarmseg.study.reading import reading_job
from swarmseg.study.summary import COLUMNS, SUMMARY_NAME
from swarmseg.tables import read_table

REPORT_NAME = "report.html"
MOST_EMBEDDED = 50
"""Images. With more, the page would be too big to mail."""

_OPENING = b'<!doctype html><html lang="en"><meta name="generator" content="swarmseg report">'


class Report(NamedTuple):
    page: Path
    grades: Path
    is_self_contained: bool
    """Whether the overlays are in the page. If not, it must stay in the study's folder."""
    unreadable: list[str]
    """A message for each record that is left out."""


def report(study: Study, *, embed: bool | None = None) -> Report:
    """Write report.html and grades.csv into the study's folder.

    `embed` puts the overlays into the page. Left out, that is done for a small study.
    """
    return drain(report_job(study, embed=embed))


def report_job(study: Study, *, embed: bool | None = None) -> Job[Report]:
    entries, unreadable = yield from within(0, 0.4, reading_job(study))
    path = study.folder / REPORT_NAME
    _check_that_it_is_ours(path)
    yield Progress("Writing the grades", 0.4)
    grades = write_grade_table(study, entries)
    if embed is None:
        embed = len({entry.name for entry in entries}) <= MOST_EMBEDDED
    cards = yield from within(0.4, 0.9, cards_job(study, entries, embed))
    counts = tally.Tally([], study.grades)
    for entry in entries:
        yield Progress("Counting grades", 0.9)
        counts.update(entry)
    yield Progress("Writing the page", 0.9)
    page = _template().render(
        title=study.folder.resolve().name,
        made=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC, swarmseg {package_version()}",
        tally=counts,
        rows=tally.ROWS,
        definitions=tally.DEFINITIONS,
        how_settled=tally.HOW_SETTLED,
        statuses=Counter(map(status_of, entries)),
        methods=Counter(entry.method for entry in entries),
        failures=_failures(study.folder / SUMMARY_NAME) + unreadable,
        cards=cards,
    )
    write_atomically(path, _OPENING + page.encode(errors="replace"))
    return Report(path, grades, embed, unreadable)


def _check_that_it_is_ours(path: Path) -> None:
    if path.exists():
        with path.open("rb") as file:
            if file.read(len(_OPENING)) != _OPENING:
                raise InputError(f"{path} is not a report of swarmseg; rename it or move it away")


def _failures(summary: Path) -> list[str]:
    """Only the summary knows of them, since an image that fails gets no record."""
    try:
        rows = read_table(summary, COLUMNS[:3]) if summary.exists() else []
    except InputError as error:
        return [f"Which images failed is unknown: {error}"]
    failed = [row for row in rows if row.text("message") or row.text("status") == Status.FAILED]
    return list(dict.fromkeys(f"{row.text('file')}: {row.text('message')}" for row in failed))


def _template() -> Template:
    pages = Environment(
        loader=PackageLoader("swarmseg.study", "page"), autoescape=True, undefined=StrictUndefined
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return pages.get_template("report.html")
