"""Which sections the atlas has of a gene, asked in its query language, RMA."""

import json
import re
from typing import Any

from pydantic import BaseModel, ValidationError

from swarmseg.allen.connection import Connection
from swarmseg.errors import InputError
from swarmseg.jobs import Job

_PAGE_ROWS = 2000
_ADULT_MOUSE = "products[abbreviation$eq'Mouse']"
_SYMBOL = re.compile(r"\w[\w .()/:+*-]*", re.ASCII)
"""RMA cannot escape a quote, so only these characters ever go into a query."""
_DATE = re.compile(r"\d\d?[-. ]+(Mar|Sep|Dec)\w*|[\d./-]{8,10}", re.IGNORECASE)


class _Row(BaseModel):
    id: int


class _Gene(_Row):
    acronym: str


class SectionImage(_Row):
    data_set_id: int
    section_number: int
    width: int
    height: int
    resolution: float | None = None
    """In µm a pixel, at full size."""
    failed: bool | None = False


class _Page(BaseModel):
    success: bool
    total_rows: int = 0
    msg: list[dict[str, Any]] | str


def sections_job(
    connection: Connection, gene: str, plane: str
) -> Job[tuple[str, list[SectionImage]]]:
    """The gene as the atlas spells it, and its sections. Without any, an `InputError` says why."""
    if _DATE.fullmatch(gene):
        raise InputError("it is a date; a spreadsheet may have made it of a name such as Sept2")
    if not _SYMBOL.fullmatch(gene):
        raise InputError("it is not a gene symbol, such as Prox1")
    experiments = yield from _experiments(connection, gene, plane)
    if not experiments:
        gene = yield from _spelling(connection, gene)
        experiments = yield from _experiments(connection, gene, plane)
    images: list[SectionImage] = []
    for experiment in experiments:
        criteria = f"model::SectionImage,rma::criteria,[data_set_id$eq{experiment.id}]"
        images += yield from _rows(connection, criteria, SectionImage)
    if not (usable := [image for image in images if not image.failed]):
        raise InputError(f"the atlas has no {plane} sections of this gene")
    return gene, sorted(usable, key=lambda image: (image.data_set_id, image.section_number))


def _experiments(connection: Connection, gene: str, plane: str) -> Job[list[_Row]]:
    criteria = (
        f"model::SectionDataSet,rma::criteria,[failed$eq'false'],{_ADULT_MOUSE},"
        f"plane_of_section[name$eq'{plane}'],genes[acronym$eq'{gene}']"
    )
    return _rows(connection, criteria, _Row)


def _spelling(connection: Connection, gene: str) -> Job[str]:
    criteria = f"model::Gene,rma::criteria,[acronym$il'{gene}'],{_ADULT_MOUSE}"
    # That operator ignores case, but it also takes a star for a wildcard.
    similar = yield from _rows(connection, criteria, _Gene)
    spellings = sorted({row.acronym for row in similar if row.acronym.lower() == gene.lower()})
    if not spellings:
        raise InputError("the atlas knows no such gene; it may list it under an older symbol")
    if len(spellings) > 1 and gene not in spellings:
        raise InputError(f"it could be {' or '.join(spellings)}; mind the letter case")
    return gene if gene in spellings else spellings[0]


def _rows[Row: _Row](connection: Connection, criteria: str, model: type[Row]) -> Job[list[Row]]:
    """The rows of all pages, each once."""
    rows: dict[int, Row] = {}
    start = 0
    while True:
        options = f"rma::options[order$eq'id'][start_row$eq{start}][num_rows$eq{_PAGE_ROWS}]"
        page = yield from connection.get(
            "data/query.json",
            {"criteria": f"{criteria},{options}"},
            lambda reply: _Page.model_validate(json.loads(reply)),
        )
        if not page.success or isinstance(page.msg, str):
            raise InputError(f"the server refused the query: {str(page.msg)[:200]}")
        try:
            rows |= {row.id: row for row in map(model.model_validate, page.msg)}
        except ValidationError as error:
            field = error.errors()[0]["loc"][0]
            raise InputError(f"a record from the server has no usable {field}") from None
        start += len(page.msg)
        if not page.msg or start >= page.total_rows:
            return list(rows.values())
