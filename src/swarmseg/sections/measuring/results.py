"""What measuring a section gives."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from swarmseg.geometry import Array
from swarmseg.sections.subfields.bands import Band

type Region = Literal["layer", "inner neuropil", "outer neuropil"]


class Sizes(NamedTuple):
    area_px2: float
    """Without what is excluded."""
    length_px: float
    thickness_px: float
    """Of the stretches of which nothing is excluded. NaN if there are none."""
    area_um2: float | None
    length_um: float | None
    thickness_um: float | None
    excluded_share: float
    atlas_width_share: float
    """Of the length: where the layer does not show, so that its width is the atlas's."""
    cut_by_frame: bool


class Expression(NamedTuple):
    """In the signal's unit, unless the name says otherwise. NaN where there is no pixel."""

    mean: float
    mean_above_neuropil: float
    ratio_to_neuropil: float
    expressing_share: float
    saturated_share: float
    median: float
    sd: float
    p10: float
    p90: float


class Texture(NamedTuple):
    """At a fixed physical scale. NaN where the image is too coarse for that."""

    texture_sd: float
    texture_skewness: float
    texture_entropy_bits: float
    glcm_contrast: float
    glcm_homogeneity: float
    glcm_energy: float
    glcm_correlation: float


class Reading(NamedTuple):
    """One channel in one region of a subfield."""

    side: str | None
    part: str
    subfield: str
    blade: str | None
    region: Region
    channel: str
    signal_unit: str
    """`OD`, or `intensity` in the file's own units."""
    sizes: Sizes
    expression: Expression
    texture: Texture

    def cells(self) -> dict[str, object]:
        """The reading as a flat row, in the order of `READING_COLUMNS`."""
        values = (*self[:7], *self.sizes, *self.expression, *self.texture)
        return dict(zip(READING_COLUMNS, values, strict=True))


READING_COLUMNS = (*Reading._fields[:7], *Sizes._fields, *Expression._fields, *Texture._fields)


@dataclass(frozen=True, eq=False)
class Profile:
    """A band straightened, from CA1 to CA3 or from blade to blade. Its n points are the band's."""

    picture: Array
    """The signal, shape (rows, n, channels), with the outer side on top. NaN outside the frame."""
    offsets: Array
    """Of the picture's rows, in the image's pixels, like the band's edges."""
    layer: Array
    """The mean signal between the boundaries, shape (n, channels). NaN where excluded."""
    neuropil: Array


@dataclass(frozen=True, eq=False)
class Measurement:
    """Of one section."""

    bands: tuple[Band, ...]
    profiles: tuple[Profile, ...]
    """One for each band."""
    channels: tuple[str, ...]
    signal_unit: str
    readings: tuple[Reading, ...]
    tears: tuple[Array, ...]
    """Closed outlines of (x, y)."""
    pixel_size: float | None
    """In µm, if one was read or given."""
