"""Train template models on tracings (Ugolotti et al. 2011, section 5.1)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from swarmseg.atlas.chains import OUTER_GAP_UM, landmarks, outward, to_chain, to_polar
from swarmseg.atlas.parameters import TrainParameters
from swarmseg.atlas.plates import ROI_MARGIN_UM
from swarmseg.atlas.superposing import Superposed, superposed
from swarmseg.atlas.tracings import Stroke, Tracing
from swarmseg.atlas.trained import MOST_CURVES, TrainedAtlas, TrainedCurve, TrainedPlate
from swarmseg.errors import InputError
from swarmseg.geometry import Array, affine, scale_of, transform

FEWEST = 5

_LEVELS_ON_A_PLATE = {"sagittal": 3, "coronal": 6}
"""Those that span 600 µm of the Allen atlas."""
_MOST_SPANS = 3
"""A study with few sections at each level gets plates that span more."""
# As shares of the structure's size.
_FAIR_MISFIT, _MOST_MISFIT, _MOST_USUAL_MISFIT = 0.16, 0.45, 0.3
_ODD = 3.0
_MOST_SIZE_RATIO = 2.0
_MOST_PIECES = 3
_AGREEMENT = 0.8


@dataclass(frozen=True)
class Training:
    atlas: TrainedAtlas
    left_out: tuple[str, ...]
    """The tracings at levels that have too few for a plate."""

    def __str__(self) -> str:
        return self.summary(_listed(self.left_out))

    def summary(self, left_out: str) -> str:
        """`left_out` is the words for those tracings."""
        first, *others = self.atlas.plates
        plates = [f"plate {first.number} on {first.tracings} tracings"]
        plates += [f"{plate.number} on {plate.tracings}" for plate in others]
        said = f"Trained {', '.join(self.atlas.layers)}: {', '.join(plates)}."
        if self.left_out:
            said += f" Left out, with too few like them at their level: {left_out}."
        return said


def train(tracings: Iterable[Tracing], parameters: TrainParameters, name: str) -> Training:
    """One plate, or one for each range of levels if every tracing tells its level."""
    given = None if parameters.plane == "auto" else parameters.plane
    own = [_cleaned(each, given, parameters.pixel_size) for each in tracings if each.strokes]
    examples = [half for each in own for half in each.hemispheres()]
    if len(examples) < FEWEST:
        raise InputError(f"training takes at least {FEWEST} tracings, and has {len(examples)}")
    planes = Counter(each.plane for each in examples if each.plane).most_common()
    if len(planes) > 1:
        odd = _listed(each.label for each in examples if each.plane == planes[1][0])
        raise InputError(f"{odd}: {planes[1][0]}, while the others are {planes[0][0]}")
    plane = planes[0][0] if planes else None
    levels = _by_level(examples, _LEVELS_ON_A_PLATE[plane or "sagittal"])
    plates = [_plate(number, group, parameters) for number, group in sorted(levels.items())]
    used = {each for group in levels.values() for each in group}
    shade = _shade(used) if parameters.shade == "auto" else parameters.shade
    atlas = TrainedAtlas.checked(
        name=name, plane=plane, shade=shade, width=parameters.width, plates=plates
    )
    return Training(atlas, tuple(each.label for each in examples if each not in used))


def _shade(tracings: Iterable[Tracing]) -> str:
    shades = Counter(each.shade for each in tracings if each.shade)
    return next((e for e, n in shades.items() if n >= _AGREEMENT * shades.total()), "either")


def _cleaned(tracing: Tracing, plane: str | None, pixel_size: float | None) -> Tracing:
    strokes = []
    for stroke in tracing.strokes:
        points = np.asarray(stroke.points, float)
        if points.ndim != 2 or points.shape[1] != 2 or not np.isfinite(points).all():
            raise InputError(f"{tracing.label}: {stroke.name} must be a list of (x, y)")
        # A double click leaves a point twice.
        points = points[np.diff(points, axis=0, prepend=np.inf).any(axis=1)]
        if len(points) < 2:
            raise InputError(f"{tracing.label}: {stroke.name} has only one point")
        strokes.append(Stroke(stroke.name, points, stroke.part))
    size = tracing.pixel_size or pixel_size
    return replace(tracing, strokes=tuple(strokes), plane=plane or tracing.plane, pixel_size=size)


def _by_level(tracings: list[Tracing], span: int) -> dict[int, list[Tracing]]:
    """Groups of near levels that have the same pieces: the narrowest first, then the fullest."""
    rest = {each: each.level for each in tracings if each.level}
    if len(rest) < len(tracings):
        return {1: tracings}
    groups: dict[int, list[Tracing]] = {}
    for width in range(span, _MOST_SPANS * span + 1):
        while len(fullest := _fullest(rest, width)) >= FEWEST:
            middle = int(np.median([rest.pop(each) for each in fullest]))
            groups[next(n for n in count(middle) if n not in groups)] = fullest
    for tracing, level in rest.items():
        alike = [(abs(n - level), n) for n, own in groups.items() if own[0].names == tracing.names]
        if alike and min(alike)[0] <= span:
            groups[min(alike)[1]].append(tracing)
    if not groups:
        if np.ptp(list(rest.values())) < _MOST_SPANS * span:
            _check_names(tracings)
        counts = ", ".join(f"{n} on plate {p}" for p, n in sorted(Counter(rest.values()).items()))
        raise InputError(
            f"the sections are of too different levels ({counts}): a template takes {FEWEST} "
            f"with the same curves within {_MOST_SPANS * span} neighbouring plates"
        )
    return groups


def _fullest(levels: dict[Tracing, int], width: int) -> list[Tracing]:
    starts = sorted({(level, each.names) for each, level in levels.items()})
    groups = (
        [each for each, level in levels.items() if 0 <= level - at < width and each.names == names]
        for at, names in starts
    )
    return max(groups, key=len, default=[])


def _plate(number: int, tracings: list[Tracing], parameters: TrainParameters) -> TrainedPlate:
    _check_names(tracings)
    laid = superposed(tracings)
    _check_shapes(laid)
    size = _size(laid)
    lines = size * np.array([each.lines for each in laid])
    corner = lines.min(axis=(0, 1, 2)) - ROI_MARGIN_UM
    strokes = sorted(tracings[0].strokes, key=lambda stroke: stroke.name)
    curves = [
        _curve(stroke, lines[:, index] - corner, parameters) for index, stroke in enumerate(strokes)
    ]
    # The default method takes the first curve for the main one.
    curves.sort(key=lambda c: (c.name != "SP", -sum(length for length, _ in c.model[1:])))
    typical = min(laid, key=lambda each: (not each.tracing.outline, each.misfit))
    to_plate = affine(size * np.eye(2), target=-corner) @ typical.to_common
    outline = [transform(to_plate, ring).round().tolist() for ring in typical.tracing.outline]
    return TrainedPlate.checked(number=number, curves=curves, outline=outline, tracings=len(laid))


def _curve(stroke: Stroke, lines: Array, parameters: TrainParameters) -> TrainedCurve:
    """M is the median of the shifts, and L and U are their extremes."""
    typical = np.median(lines, axis=0)
    chosen = landmarks(typical, parameters.points)
    chains = to_chain(lines[:, chosen], near=to_chain(typical[chosen]))
    reach = parameters.width / 2 + max(OUTER_GAP_UM, parameters.width / 2)
    matrices = {
        "model": np.median(chains, axis=0),
        "lower": chains.min(axis=0),
        "upper": chains.max(axis=0),
        "displacement": to_polar(reach * outward(typical[chosen])),
    }
    rows = {key: (each * [1, 180 / np.pi]).round(1).tolist() for key, each in matrices.items()}
    return TrainedCurve.checked(name=stroke.name, part=stroke.part, **rows)


def _check_names(tracings: list[Tracing]) -> None:
    usual = Counter(each.names for each in tracings).most_common(1)[0][0]
    if odd := [f"{e.label} has {' + '.join(e.names)}" for e in tracings if e.names != usual]:
        raise InputError(f"{_listed(odd)}, while the others have {' + '.join(usual)}")
    if len(usual) > MOST_CURVES or max(Counter(usual).values()) > _MOST_PIECES:
        raise InputError(
            f"a template has at most {MOST_CURVES} curves, and {_MOST_PIECES} of one name, but "
            f"{tracings[0].label} has {len(usual)}"
        )


def _check_shapes(laid: Sequence[Superposed]) -> None:
    usual = float(np.median([each.misfit for each in laid]))
    worst = sorted(laid, key=lambda each: -each.misfit)
    if usual > _MOST_USUAL_MISFIT:
        raise InputError(
            f"the tracings have no shape in common, least of all {worst[0].tracing.label}. "
            "Trace the same stretch in each, in sections of about the same level"
        )
    limit = np.clip(_ODD * usual, _FAIR_MISFIT, _MOST_MISFIT)
    # A study's fits were judged right. They differ only in their level and in where they end.
    odd = [
        e.tracing.label for e in worst if e.misfit > (_MOST_MISFIT if e.tracing.level else limit)
    ]
    if odd:
        raise InputError(
            f"{_listed(odd)}: not shaped like the others ({worst[0].misfit:.0%} off, where "
            f"{usual:.0%} is usual). Trace again from end to end, or leave out"
        )


def _size(laid: Sequence[Superposed]) -> float:
    """The µm in a unit of the common frame."""
    sizes = {
        each.tracing: each.tracing.pixel_size / scale_of(each.to_common)
        for each in laid
        if each.tracing.pixel_size
    }
    if not sizes:
        raise InputError(
            "no tracing tells its pixel size; give Pixel size among the training options"
        )
    usual = float(np.median(list(sizes.values())))
    for tracing, size in sizes.items():
        if not 1 / _MOST_SIZE_RATIO < size / usual < _MOST_SIZE_RATIO:
            raise InputError(
                f"{tracing.label}: at {tracing.pixel_size:g} µm a pixel it is {size / usual:.2g} "
                "times as large as the others. Check its pixel size, and where its lines end"
            )
    return usual


def _listed(labels: Iterable[str], most: int = 8) -> str:
    labels = list(labels)
    more = f" and {len(labels) - most} more" if len(labels) > most else ""
    return ", ".join(labels[:most]) + more
