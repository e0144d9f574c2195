"""All that it takes to show a fit, read ahead of time. For worker threads only."""

from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from swarmseg.errors import InputError
from swarmseg.geometry import Box
from swarmseg.sections.results import Fit, Localization
from swarmseg.study.entries import Entry
from swarmseg.study.geojson import result_id

if TYPE_CHECKING:
    from swarmseg.images.section import Patch, Section
    from swarmseg.study.folder import Study

_LEAST_PIXELS_ACROSS = 800
"""A picture has up to twice as many. napari draws one of this size at once, whatever the file's."""


@dataclass(frozen=True, eq=False)
class View:
    """The pictures are 8-bit RGB, so the same layers can show any image."""

    entry: Entry
    """As it was on disk when the lines were read."""
    localization: Localization
    frame: Box
    """The hippocampus, or the whole section where none was found."""
    overview: Patch
    detail: Patch
    limits: tuple[float, float]

    @property
    def fit(self) -> Fit:
        return self.localization.fits[self.entry.section - 1]


@dataclass(frozen=True)
class Trouble:
    """Why a fit cannot be shown."""

    cause: str
    can_relink: bool = False


class Viewfinder:
    """Keeps the latest image open, for the other sections of a slide and for a closer look."""

    def __init__(self, study: Study, at_hand: Section | None = None) -> None:
        self._study = study
        self._at_hand = at_hand
        self._latest: Section | None = None
        self._opening = Lock()

    def image(self, localization: Localization) -> Section:
        with self._opening:
            for section in (self._at_hand, self._latest):
                if section and section.source.digest == localization.source.digest:
                    return section
            self._latest = None  # A decoded slide is too big to have two of.
            self._latest = self._study.open_image(localization)
            return self._latest

    def view(self, listed: Entry) -> View | Trouble:
        from swarmseg.study.folder import MissingImageError

        try:
            localization = self._study.load(listed.name)
            entry = self._present(listed, localization)
            try:
                section = self.image(localization)
            except MissingImageError as error:
                return Trouble(str(error), can_relink=localization.source.path is not None)
            return _view(entry, localization, section)
        except (InputError, OSError) as error:
            return Trouble(str(error))

    def closer(self, view: View, box: Box) -> Patch:
        """Another detail, once the grader has zoomed or panned."""
        patch = _read(view.localization, self.image(view.localization), box)
        return _as_picture(patch, view.limits)

    def _present(self, listed: Entry, localization: Localization) -> Entry:
        for entry, fit in zip(self._study.entries_of(listed.name), localization.fits, strict=False):
            is_as_read = entry.result == result_id(localization.source, fit)
            if entry.section == listed.section and is_as_read:
                return entry
        raise InputError(f"{listed.name} was changed meanwhile; open the study again")


def step_for(box: Box) -> float:
    """The most of the image's pixels that one pixel of a picture of this box spans."""
    return max(box.width / _LEAST_PIXELS_ACROSS, box.height / _LEAST_PIXELS_ACROSS, 1)


def _view(entry: Entry, localization: Localization, section: Section) -> View:
    from swarmseg.study.overlay import display_limits, surroundings

    fit = localization.fits[entry.section - 1]
    frame = (surroundings(fit) if fit.lines else fit.box).clipped(section.box)
    frame = section.box if frame.is_empty else frame
    square = Box.around(frame.centre[None]).grown(max(frame.width, frame.height) / 2)
    overview = _read(localization, section, section.box)
    detail = _read(localization, section, square.clipped(section.box))
    # The same limits for both leave no seam.
    (low, high), (lower, higher) = map(display_limits, (detail.pixels, overview.pixels))
    limits = min(low, lower), max(high, higher)
    overview, detail = _as_picture(overview, limits), _as_picture(detail, limits)
    return View(entry, localization, frame, overview, detail, limits)


def _read(localization: Localization, section: Section, box: Box) -> Patch:
    from swarmseg.study.overlay import read_as_fitted

    return read_as_fitted(localization, section, box, step_for(box))


def _as_picture(patch: Patch, limits: tuple[float, float]) -> Patch:
    from swarmseg.images.section import Patch
    from swarmseg.study.overlay import stretched

    return Patch(np.asarray(stretched(patch.pixels, limits)), patch.box)
