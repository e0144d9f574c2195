"""How well the automatic fits did by eye: table 3 of Ugolotti et al. 2011, and Cohen's kappa."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from statistics import NormalDist, median_high
from typing import NamedTuple

from swarmseg.study.entries import Entry
from swarmseg.study.grades import Grade, Gradebook, person_key


class Definition(NamedTuple):
    in_the_paper: str
    """For its models of 15 points in all."""
    by_length: str
    """The same for lines of any number of points."""


DEFINITIONS = {
    Grade.PERFECT: Definition(
        "Every point lies on its layer, and the layers are covered almost from end to end.",
        "Less than 1/30 of the traced length is off its layer, and at least 90% of each layer is "
        "covered.",
    ),
    Grade.GOOD: Definition(
        "Every point lies on its layer but a part is left uncovered, or one or two points lie "
        "just outside.",
        "No more than 2/15 of the length is off, less than 1/30 by over 100 µm, and at least 60% "
        "of each layer is covered.",
    ),
    Grade.ERROR: Definition(
        "Anything worse: from three stray points to a fit elsewhere in the brain.",
        "More is off or less is covered than for Good, or a hippocampus was missed.",
    ),
}
ROWS = {
    "Perfect": (Grade.PERFECT,),
    "Good": (Grade.GOOD,),
    "Error": (Grade.ERROR,),
    "Perfect or Good": (Grade.PERFECT, Grade.GOOD),
}
HOW_SETTLED = (
    "Each fit counts once, with the median of its grades. "
    "When that falls between two grades, the worse one counts."
)

_BEST_FIRST = tuple(Grade)
_Z = NormalDist().inv_cdf(0.975)

type _Votes = frozenset[tuple[str, Grade]]
"""Who gave one result which grade."""


class Share(NamedTuple):
    """`part` of `total`. With no total, the numbers are NaN."""

    part: int
    total: int

    @property
    def fraction(self) -> float:
        return self.part / self.total if self.total else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        centre = self.part + _Z**2 / 2
        reach = _Z * math.sqrt(self.part * (1 - self.fraction) + _Z**2 / 4)
        scale = self.total + _Z**2
        return max((centre - reach) / scale, 0.0), min((centre + reach) / scale, 1.0)

    def __str__(self) -> str:
        """For example `58 (48.3%, 39.6–57.2)`."""
        if not self.total:
            return "–"
        low, high = self.interval
        return f"{self.part} ({self.fraction:.1%}, {100 * low:.1f}–{100 * high:.1f})"


class Table(NamedTuple):
    counts: Counter[Grade]

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def rows(self) -> dict[str, Share]:
        """By the titles in `ROWS`."""
        return {
            title: Share(sum(self.counts[grade] for grade in grades), self.total)
            for title, grades in ROWS.items()
        }


class Agreement(NamedTuple):
    first: str
    second: str
    n: int
    """How many results both have graded."""
    alike: int
    """How many of them got the same grade from both."""
    kappa: float | None
    """None if both gave one and the same grade throughout, which leaves it undefined."""


class Tally:
    """The grades of a study's present results. Those of replaced results do not count.

    After a grade or a correction, `update` that entry, which is as quick in a big study as in a
    small one. After `Gradebook.refresh`, make a new tally.
    """

    def __init__(self, entries: Iterable[Entry], grades: Gradebook) -> None:
        self._grades = grades
        self._names: dict[str, str] = {}
        self._counted: dict[tuple[str, int], tuple[_Votes, _Votes]] = {}
        self._automatic: Counter[_Votes] = Counter()
        self._corrected: Counter[_Votes] = Counter()
        for entry in entries:
            self.update(entry)

    def update(self, entry: Entry) -> None:
        if before := self._counted.get(entry.place):
            self._automatic[before[0]] -= 1
            self._corrected[before[1]] -= 1
        automatic = self._votes(entry, automatic=True)
        is_changed = entry.result != entry.automatic
        corrected = self._votes(entry, automatic=False) if is_changed else frozenset()
        self._counted[entry.place] = automatic, corrected
        self._automatic[automatic] += 1
        self._corrected[corrected] += 1

    @property
    def graders(self) -> list[str]:
        """Those with a grade that counts, in alphabetical order."""
        people = {person for votes in self._automatic + self._corrected for person, _ in votes}
        return [self._names[person] for person in sorted(people)]

    def table(self, grader: str | None = None, *, corrected: bool = False) -> Table:
        """One grader's grades, or everyone's, of the automatic fits or of the corrected lines."""
        wanted = None if grader is None else person_key(grader)
        counts: Counter[Grade] = Counter()
        for votes, count in (+(self._corrected if corrected else self._automatic)).items():
            if grades := [grade for person, grade in votes if wanted in (None, person)]:
                counts[settled(grades)] += count
        return Table(counts)

    @property
    def agreements(self) -> list[Agreement]:
        """For each pair of graders with a result in common, be it automatic or corrected."""
        pairs: dict[tuple[str, str], Counter[tuple[Grade, Grade]]] = {}
        for votes, count in (self._automatic + self._corrected).items():
            for (first, one), (second, other) in combinations(sorted(votes), 2):
                pairs.setdefault((first, second), Counter())[one, other] += count
        return [
            _agreement(self._names[first], self._names[second], both)
            for (first, second), both in sorted(pairs.items())
        ]

    def _votes(self, entry: Entry, *, automatic: bool) -> _Votes:
        votes = []
        for judgement in self._grades.of(entry, automatic=automatic):
            if judgement.grade:
                person = person_key(judgement.grader)
                self._names.setdefault(person, judgement.grader)
                votes.append((person, judgement.grade))
        return frozenset(votes)


def settled(grades: Iterable[Grade]) -> Grade:
    """One grade from several. See `HOW_SETTLED`."""
    return _BEST_FIRST[median_high(map(_BEST_FIRST.index, grades))]


def _agreement(first: str, second: str, both: Counter[tuple[Grade, Grade]]) -> Agreement:
    n, alike = both.total(), sum(both[grade, grade] for grade in Grade)
    by_chance = sum(
        sum(both[grade, other] for other in Grade) * sum(both[other, grade] for other in Grade)
        for grade in Grade
    )
    kappa = (n * alike - by_chance) / (n * n - by_chance) if by_chance < n * n else None
    return Agreement(first, second, n, alike, kappa)
