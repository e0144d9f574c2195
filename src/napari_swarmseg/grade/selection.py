"""Which of a study's fits a grader sees, in which order, and what they are told about each."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from swarmseg.sections.results import Status
from swarmseg.study.entries import Entry
from swarmseg.study.grades import Grade, Gradebook, Judgement, person_key
from swarmseg.study.tally import settled


class Order(StrEnum):
    LEAST_CONFIDENT = "Least confident"
    SHUFFLED = "Shuffled"
    NAME = "By name"


class Graded(StrEnum):
    NOT_BY_ME = "Yet to grade"
    ANY = "Graded or not"
    PERFECT = "Graded Perfect"
    GOOD = "Graded Good"
    ERROR = "Graded Error"
    DISPUTED = "Graders disagree"


@dataclass(frozen=True)
class Selection:
    """A blind one ignores whatever would tell of confidence or of other people's grades."""

    grader: str = ""
    is_blind: bool = False
    order: Order = Order.LEAST_CONFIDENT
    graded: Graded = Graded.NOT_BY_ME
    status: Status | None = None
    name: str = ""
    """A part of the name, in either case."""

    def queue(self, entries: Iterable[Entry], grades: Gradebook) -> list[Entry]:
        """`entries` come by name."""
        queue = [entry for entry in entries if self._admits(entry, grades)]
        if self.order is Order.NAME:
            return queue
        if self.order is Order.SHUFFLED or self.is_blind:
            return sorted(queue, key=self._lot)
        return sorted(queue, key=lambda entry: entry.confidence)

    def of_others(self, entry: Entry, grades: Gradebook) -> list[Judgement]:
        said, me = [] if self.is_blind else grades.of(entry), person_key(self.grader)
        return [each for each in said if person_key(each.grader) != me]

    def _admits(self, entry: Entry, grades: Gradebook) -> bool:
        if self.name.strip().casefold() not in entry.name.casefold():
            return False
        if self.status and not self.is_blind and entry.status is not self.status:
            return False
        mine = grades.by(self.grader, entry)
        if self.graded is Graded.NOT_BY_ME:
            return not (mine and mine.grade)
        if self.graded is Graded.ANY:
            return True
        said = mine, *self.of_others(entry, grades)
        given = [each.grade for each in said if each and each.grade]
        if self.graded is Graded.DISPUTED:
            return len(set(given)) > 1
        return bool(given) and settled(given) is Grade[self.graded.name]

    def _lot(self, entry: Entry) -> bytes:
        """Each grader has an order of their own, which is the same on another day."""
        ticket = person_key(self.grader), entry.name, entry.section
        return hashlib.blake2s(repr(ticket).encode(), digest_size=8).digest()
