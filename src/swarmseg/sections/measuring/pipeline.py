"""From a fit to its subfields' numbers."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import ndimage

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.section import Patch, Section
from swarmseg.jobs import Job, Progress, drain
from swarmseg.sections.atlases import allen_atlas_of, is_plausible
from swarmseg.sections.measuring.edits import Edits
from swarmseg.sections.measuring.parameters import MeasureParameters
from swarmseg.sections.measuring.profiles import profile_of
from swarmseg.sections.measuring.regions import Gauge, Piece, Place, region_offsets
from swarmseg.sections.measuring.results import Measurement, Reading
from swarmseg.sections.measuring.signal import Signal
from swarmseg.sections.measuring.tears import find_tears, outlines_of
from swarmseg.sections.polygons import pixels_in
from swarmseg.sections.results import Localization
from swarmseg.sections.stain import stain_channels
from swarmseg.sections.subfields.bands import Band
from swarmseg.sections.subfields.outlining import atlas_pixel_size, outline, surroundings


def measure_section(
    section: Section,
    localization: Localization,
    parameters: MeasureParameters | None = None,
    *,
    number: int = 1,
    edits: Edits | None = None,
    **options: Any,
) -> Measurement:
    """Outline the subfields of one fitted section, and measure them.

    Parameters
    ----------
    section, localization
        An image, and what `locate` found in it.
    parameters, **options
        Each option replaces one field of `MeasureParameters`.
    number
        Which section of a slide, from 1 in reading order.
    edits
        Regions to leave out, and borders to move.
    """
    parameters = (parameters or MeasureParameters()).changed(**options)
    return drain(measure_section_job(section, localization, parameters, number, edits or Edits()))


def measure_section_job(
    section: Section,
    localization: Localization,
    parameters: MeasureParameters,
    number: int,
    edits: Edits,
) -> Job[Measurement]:
    """`measure_section` as a job, to be watched or stopped."""
    if not 1 <= number <= len(localization.fits):
        raise InputError(f"there is no section {number}: the image has {len(localization.fits)}")
    if tuple(section.box[2:]) != localization.source.size:
        raise InputError("the image has another size than the one that was fitted")
    fit, given = localization.fits[number - 1], localization.parameters
    pixel_size = given.pixel_size or section.pixel_size or parameters.pixel_size
    nothing = Measurement((), (), (), "", (), (), pixel_size)
    if not fit.lines:
        return nothing
    if own := localization.atlas:
        if set(own.layers) != {"SP", "SG"}:
            raise InputError(
                f"its lines are {', '.join(own.layers)} of the atlas {own.name}, "
                "and only the hippocampus's SP and SG can be measured"
            )
        fit = replace(fit, plate=None)  # Its number is not one of Allen's.
    yield Progress("Reading", 0.0)
    atlas, section = allen_atlas_of(fit), section.finest()
    um_per_px = atlas_pixel_size(fit, atlas)
    if pixel_size and is_plausible(pixel_size, um_per_px):
        um_per_px = pixel_size
    overview = surroundings(section, fit, um_per_px)
    stain = overview.pixels[..., stain_channels(section, given.channel)].mean(axis=-1)

    def outline_without(hidden: Array) -> tuple[tuple[Band, ...], bool]:
        stain[hidden] = np.nan
        return outline(Patch(stain, overview.box), section.box, fit, atlas, um_per_px)

    yield Progress("Outlining the layers", 0.4)
    bands, layers_are_dark = outline_without(pixels_in(edits.exclusions, overview.box, stain.shape))
    if not bands:
        return nothing
    signal = Signal.of(section, overview.pixels, layers_are_dark, parameters)
    gauge = Gauge(section, signal, parameters.scales, um_per_px, pixel_size, [edits.exclusions])
    tears: tuple[Array, ...] = ()
    if parameters.exclude_tears and (is_bare := _bare(overview, bands, gauge)) is not None:
        yield Progress("Outlining the layers", 0.45)
        bands, _ = outline_without(is_bare)
        # Bare slide that lies in no region, as around the section, is no tear and takes nothing.
        is_measured = ndimage.maximum_filter(_regions(overview, bands, gauge).any(axis=0), 3)
        tears = outlines_of(Patch(is_bare & is_measured, overview.box))
        gauge = replace(gauge, exclusions=[edits.exclusions, tears])
    bands = tuple(
        band.with_borders(edits.borders[index]) if index in edits.borders else band
        for index, band in enumerate(bands)
    )

    readings = yield from _read_subfields(bands, gauge, parameters.blades)
    planes = signal.planes(overview.pixels)
    profiles = tuple(profile_of(band, planes, overview.box, gauge) for band in bands)
    channels = tuple(signal.channels)
    return Measurement(bands, profiles, channels, signal.unit, readings, tears, pixel_size)


def _bare(overview: Patch, bands: tuple[Band, ...], gauge: Gauge) -> Array | None:
    """Where the slide shows, unless that is in no region. Any channel's signal counts as tissue."""
    everything = replace(gauge.signal, channels={"": list(range(overview.pixels.shape[-1]))})
    (plane,) = everything.planes(overview.pixels)
    layers, inner, outer = _regions(overview, bands, gauge)
    is_bare = find_tears(
        Patch(plane, overview.box), layers, inner | outer, gauge.um_per_px, everything.is_density
    )
    return is_bare if is_bare[layers | inner | outer].any() else None


def _regions(overview: Patch, bands: tuple[Band, ...], gauge: Gauge) -> Array:
    """The masks of the layers, and of the neuropil on their inner and on their outer side."""
    regions = np.zeros((3, *overview.pixels.shape[:2]), bool)
    for band in bands:
        for mask, offsets in zip(
            regions, region_offsets(band, gauge.scales, gauge.um_per_px), strict=True
        ):
            mask |= pixels_in([band.ring(offsets, slice(None))], overview.box, mask.shape)
    return regions


def _read_subfields(
    bands: tuple[Band, ...], gauge: Gauge, blades_apart: bool
) -> Job[tuple[Reading, ...]]:
    stretches: defaultdict[Place, list[tuple[Band, slice]]] = defaultdict(list)
    for band in bands:
        for subfield, blade, points in band.stretches():
            place = Place(band.side, band.part, subfield, blade if blades_apart else None)
            stretches[place].append((band, points))
    readings: list[Reading] = []
    for done, place in enumerate(sorted(stretches, key=lambda p: (p.side or "", *p[1:3]))):
        pieces: list[list[Piece]] = []
        for band, points in stretches[place]:
            yield Progress(f"Measuring {place.subfield}", 0.5 + 0.5 * done / len(stretches))
            pieces += filter(None, [gauge.pieces(band, points)])
        readings += gauge.read(pieces, place) if pieces else ()
    return tuple(readings)
