"""The options that the commands for 3D scans share."""

from pathlib import Path
from typing import Annotated

import typer

Scans = Annotated[
    list[Path],
    typer.Argument(
        metavar="SCAN_OR_FOLDER",
        readable=False,
        help="DICOM folders; NIfTI, NRRD, MetaImage or MINC files; or folders of such scans.",
    ),
]
Out = Annotated[
    Path,
    typer.Option(
        metavar="DIR",
        file_okay=False,
        help="The folder for the results. Of several scans, each gets a folder in it.",
    ),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Workers = Annotated[
    int | None,
    typer.Option(
        min=1, metavar="N", help="Processes to use. Left out, one for each core that memory allows."
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on this dask.distributed scheduler's workers."),
]
Overwrite = Annotated[
    bool,
    typer.Option(
        "--overwrite",
        help="Do every scan again, and also replace edited files, those that swarmseg did not "
        "write, and another scan's result.",
    ),
]
