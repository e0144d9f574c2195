"""The tables of a download: the genes that are asked for, and sections.csv."""

import os
from collections.abc import Mapping
from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.images.stamp import Stamp
from swarmseg.tables import as_text, column_key, read_list, read_table, titles_with, write_cells

SHEET_NAME = "sections.csv"
COLUMNS = ("file", "gene", "experiment", "section_number", "pixel_size_um", "plane")

_GENE_TITLES = ("gene_symbol", "symbol", "acronym", "gene", "genes", "gene_name")


def read_genes(path: str | os.PathLike[str]) -> list[str]:
    """The genes in a table's column `gene`, `symbol` or `acronym`, or in a plain list."""
    if not (genes := read_list(path, _GENE_TITLES)):
        raise InputError(f"{Path(path).name}: it lists no genes")
    return genes


def update_sheet(folder: Path, stamps: Mapping[str, Stamp]) -> None:
    """Add these files' rows. Other rows stay, and so do columns that the user added."""
    path = folder / SHEET_NAME
    try:
        earlier = read_table(path, COLUMNS[:3]) if path.exists() else []
    except InputError as error:
        raise InputError(
            f"{path} is not swarmseg's; move it away or choose another folder ({error})"
        ) from None
    if not stamps:
        return
    titles = titles_with(COLUMNS, earlier)
    rows: list[dict[str, object]] = [dict(row.cells) for row in earlier]
    by_file = {row["file"]: row for row in rows}
    for file, stamp in stamps.items():
        if file not in by_file:
            rows.append(by_file.setdefault(file, {}))
        gene = as_text(stamp.gene)
        cells = file, gene, stamp.experiment, stamp.section_number, stamp.pixel_size, stamp.plane
        by_file[file].update(zip(COLUMNS, cells, strict=True))
    write_cells(path, [titles, *([row.get(column_key(title)) for title in titles] for row in rows)])
