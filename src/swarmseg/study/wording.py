"""A fit in words, the same in the docks, the terminal and the overlays."""

from swarmseg.sections.results import Fit


def plate_in_words(plane: str | None, plate: int | None) -> str:
    """The plates of a user's own atlas may have no plane."""
    return f"{plane} plate {plate}" if plane else f"plate {plate}"


def fit_in_words(fit: Fit) -> str:
    """For example `found, sagittal plate 12, confidence 0.93`."""
    status = fit.status.replace("_", " ")
    if fit.correction:
        return f"corrected by {fit.correction.by}" + ("" if fit.lines else ": no hippocampus")
    if fit.plate is None:
        return f"{status}: it looks {fit.plane}" if fit.plane else status
    plate = plate_in_words(fit.plane, fit.plate)
    return f"{status}, {plate}, confidence {fit.confidence:.2f}"
