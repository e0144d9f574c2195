"""The cards of a report's gallery, as plain data for its script: one for each image."""

import base64
import io
import os
from collections.abc import Sequence
from itertools import groupby
from typing import Any
from urllib.parse import quote

from PIL import Image

from swarmseg.jobs import Job, Progress
from swarmseg.sections.results import Status
from swarmseg.study.entries import Entry
from swarmseg.study.folder import Study
from swarmseg.study.grades import Gradebook, Judgement
from swarmseg.study.tally import settled

CORRECTED = "corrected"

_LARGEST_PICTURE = 1440, 1440
_JPEG_QUALITY = 70


def cards_job(study: Study, entries: Sequence[Entry], embed: bool) -> Job[list[dict[str, Any]]]:
    cards, done = [], 0
    for name, of_image in groupby(entries, lambda entry: entry.name):
        yield Progress("Making the gallery", done / len(entries))
        sections = [_section(entry, study.grades) for entry in of_image]
        picture = _embedded(study, name) if embed else _linked(study, name)
        cards.append({"name": name, "picture": picture, "sections": sections})
        done += len(sections)
    return cards


def status_of(entry: Entry) -> str:
    """A corrected section is set apart, or it would pass for one that the method has found."""
    return CORRECTED if entry.corrected_by else entry.status.replace("_", " ")


def _section(entry: Entry, grades: Gradebook) -> dict[str, Any]:
    automatic = grades.of(entry, automatic=True)
    corrected = grades.of(entry) if entry.result != entry.automatic else []
    given = [each.grade for each in automatic if each.grade]
    return {
        "status": status_of(entry),
        "plate": entry.plate,
        "confidence": round(entry.confidence, 3),
        "by": entry.corrected_by,
        "empty": entry.status is Status.NOT_FOUND,
        "grade": settled(given) if given else "ungraded",
        "disputed": len(set(given)) > 1,
        "automatic": _said(automatic),
        "corrected": _said(corrected),
    }


def _said(judgements: list[Judgement]) -> list[tuple[str, str, str]]:
    return sorted((each.grader, each.grade or "", each.note) for each in judgements)


def _linked(study: Study, name: str) -> str:
    return quote(os.fsencode(study.overlay(name).relative_to(study.folder).as_posix()))


def _embedded(study: Study, name: str) -> str:
    """Empty if the overlay is missing or damaged, which the card then says."""
    content = io.BytesIO()
    try:
        with Image.open(study.overlay(name)) as picture:
            picture.thumbnail(_LARGEST_PICTURE)
            # Without full resolution in colour, the thin lines would turn grey.
            picture.convert("RGB").save(content, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    except OSError:
        return ""
    return f"data:image/jpeg;base64,{base64.b64encode(content.getvalue()).decode()}"
