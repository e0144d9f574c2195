"""What a dock says about a finished fit."""

from swarmseg.sections.results import Fit, Localization, Status
from swarmseg.study.wording import plate_in_words


def verdict_of(localization: Localization) -> str:
    fits, sought = localization.fits, localization.sought
    if len(fits) > 1:
        return "\n".join(f"{number}. {_summary(fit, sought)}" for number, fit in enumerate(fits, 1))
    advice = {
        Status.UNCERTAIN: " Check it by eye.",
        Status.NOT_FOUND: " If there is one, draw a region around it in Reference slice.",
    }
    is_of_other_plane = fits[0].plane and not fits[0].lines
    return _summary(fits[0], sought) + ("" if is_of_other_plane else advice.get(fits[0].status, ""))


def _summary(fit: Fit, sought: str) -> str:
    if fit.status is Status.NOT_FOUND:
        other_plane = f"This looks like a {fit.plane} section. Choose that plane, or auto."
        return other_plane if fit.plane else f"No {sought} found."
    plate = plate_in_words(fit.plane, fit.plate)
    return f"{fit.status.capitalize()}: {plate}, confidence {fit.confidence:.2f}."
