"""What a downloaded section is, kept as a comment in its JPEG so that it travels with the file."""

from typing import Literal

from PIL import Image
from pydantic import BaseModel, Field, ValidationError

_PREFIX = b"swarmseg "
_COMMENT = b"\xff\xfe"


class Stamp(BaseModel, frozen=True):
    format_version: Literal[1] = 1
    gene: str
    experiment: int
    section_number: int
    image: int
    """The atlas's id of it."""
    plane: str
    downsample: int
    size: tuple[int, int]
    """The width and height for which the pixel size holds."""
    pixel_size: float | None = Field(gt=0, allow_inf_nan=False)
    """In µm."""


def stamped(jpeg: bytes, stamp: Stamp) -> bytes:
    """The file with one more segment. Its pixels are not encoded anew."""
    text = _PREFIX + stamp.model_dump_json().encode()
    at = 2
    # JFIF and EXIF want their segments to come first.
    while b"\xff\xe0" <= jpeg[at : at + 2] <= b"\xff\xef":
        at += 2 + int.from_bytes(jpeg[at + 2 : at + 4])
    return b"".join([jpeg[:at], _COMMENT, (2 + len(text)).to_bytes(2), text, jpeg[at:]])


def stamp_of(picture: Image.Image) -> Stamp | None:
    """A damaged stamp, or one of a later format, is no reason to refuse the pixels."""
    for segment, text in getattr(picture, "applist", []):
        if segment == "COM" and text.startswith(_PREFIX):
            try:
                return Stamp.model_validate_json(text.removeprefix(_PREFIX).rstrip(b"\0"))
            except ValidationError:
                return None
    return None


def stamped_pixel_size(picture: Image.Image) -> float | None:
    """Editors keep comments when they resize, so it holds only while the sides are the same."""
    stamp = stamp_of(picture)
    return stamp.pixel_size if stamp and sorted(stamp.size) == sorted(picture.size) else None
