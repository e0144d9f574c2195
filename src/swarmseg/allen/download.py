"""Download the sections of genes into a folder, each with its gene and pixel size inside it."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import requests

from swarmseg.allen.catalogue import SectionImage, sections_job
from swarmseg.allen.connection import Connection, ServerDownError
from swarmseg.allen.parameters import AllenParameters
from swarmseg.allen.sheets import update_sheet
from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.images.pictures import open_picture
from swarmseg.images.stamp import Stamp, stamp_of, stamped
from swarmseg.jobs import Job, Progress, as_one_stage, drain, within
from swarmseg.study.names import plain_name

_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_MOST_PADDING = 64


@dataclass(frozen=True)
class Download:
    fetched: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    """Those that were there already."""
    problems: list[str] = field(default_factory=list)
    """A message for each gene or section that is missing, or that has no pixel size."""


def download_allen(
    genes: str | Iterable[str], folder: str | os.PathLike[str], **options: Any
) -> Download:
    """Download in situ hybridization sections from the Allen Mouse Brain Atlas.

    `options` are those of `AllenParameters`, such as `plane` and `downsample`. Run again, it
    fetches only what is missing. A gene or a section that fails does not stop the others: look at
    the result's `problems`.
    """
    return drain(download_job(genes, folder, AllenParameters.checked(**options)))


def download_job(
    genes: str | Iterable[str], folder: str | os.PathLike[str], parameters: AllenParameters
) -> Job[Download]:
    folder, download = Path(folder).expanduser().absolute(), Download()
    typed = ",".join([genes] if isinstance(genes, str) else genes).split(",")
    wanted = list(dict.fromkeys(filter(None, map(str.strip, typed))))
    if not wanted:
        raise InputError("name at least one gene")
    folder.mkdir(parents=True, exist_ok=True)
    update_sheet(folder, {})
    with requests.Session() as session:
        downloader = _Downloader(Connection(session, parameters), folder, parameters, download)
        for index, gene in enumerate(wanted):
            job = as_one_stage(gene, downloader.gene_job(gene))
            try:
                yield from within(index / len(wanted), (index + 1) / len(wanted), job)
            except InputError as error:
                download.problems.append(f"{gene}: {error}")
            except ServerDownError:
                download.problems.append(
                    f"Stopped at {gene}, since the server keeps failing. Run again to go on."
                )
                break
    return download


@dataclass
class _Downloader:
    connection: Connection
    folder: Path
    parameters: AllenParameters
    download: Download
    done: set[str] = field(default_factory=set)
    """The genes as the atlas spells them, of which the user may have typed several forms."""

    def gene_job(self, typed: str) -> Job[None]:
        gene, images = yield from sections_job(self.connection, typed, self.parameters.plane)
        if gene in self.done:
            return
        self.done.add(gene)
        stamps = {}
        try:
            for index, image in enumerate(images):
                name = plain_name(
                    f"{gene}_{image.data_set_id}_{image.section_number:04}_{image.id}.jpg"
                )
                job = self._section_job(gene, image, self.folder / name)
                try:
                    stamps[name] = yield from within(index / len(images), 1, job)
                except InputError as error:
                    self.download.problems.append(f"{name}: {error}")
        finally:
            update_sheet(self.folder, stamps)

    def _section_job(self, gene: str, image: SectionImage, path: Path) -> Job[Stamp]:
        yield Progress("Downloading", 0)
        downsample = self.parameters.downsample
        if stamp := _already_there(path, downsample):
            self.download.kept.append(path)
            return stamp
        content, size = yield from self.connection.get(
            f"image_download/{image.id}",
            {"downsample": str(downsample)},
            lambda reply: (reply, _look_at(reply)[0]),
        )
        stamp = Stamp(
            gene=gene,
            experiment=image.data_set_id,
            section_number=image.section_number,
            image=image.id,
            plane=self.parameters.plane,
            downsample=downsample,
            size=size,
            pixel_size=_pixel_size(image, downsample, size),
        )
        write_atomically(path, stamped(content, stamp))
        self.download.fetched.append(path)
        if stamp.pixel_size is None:
            self.download.problems.append(
                f"{path.name}: saved without a pixel size, since the atlas's record has none or "
                "gives the image another size"
            )
        return stamp


def _already_there(path: Path, downsample: int) -> Stamp | None:
    """None if the file is missing or cut off. One that must not be replaced is an `InputError`."""
    content = path.read_bytes() if path.exists() else b""
    try:
        stamp = _look_at(content)[1]
    except InputError:
        if _JPEG_START.startswith(content[:2]):
            return None
        stamp = None
    if stamp is None:
        raise InputError("another file has this name, and is left as it is")
    if stamp.downsample != downsample:
        # Results and grades may refer to it.
        raise InputError(
            f"it is there at downsample {stamp.downsample}; choose another folder for this size"
        )
    return stamp


def _look_at(content: bytes) -> tuple[tuple[int, int], Stamp | None]:
    """The size and the stamp of a whole JPEG file. Anything else is an `InputError`."""
    if not content.startswith(_JPEG_START) or _JPEG_END not in content[-_MOST_PADDING:]:
        raise InputError("it is not a whole JPEG file")
    try:
        with open_picture(io.BytesIO(content)) as picture:
            return picture.size, stamp_of(picture)
    except OSError as error:
        raise InputError(str(error)) from None


def _pixel_size(image: SectionImage, downsample: int, size: tuple[int, int]) -> float | None:
    step = 2**downsample
    is_as_asked = max(abs(image.width / step - size[0]), abs(image.height / step - size[1])) < 2
    pixel_size = (image.resolution or 0) * step
    return pixel_size if is_as_asked and pixel_size > 0 else None
