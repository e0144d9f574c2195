"""One grader's way through a study: the queue, the place in it, and what can be undone."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from napari_swarmseg.grade.selection import Selection
from swarmseg.errors import InputError
from swarmseg.study.entries import Entry
from swarmseg.study.grades import Grade, Judgement, person_key

if TYPE_CHECKING:
    from swarmseg.study.folder import Study


class _Before(NamedTuple):
    entry: Entry
    grade: Grade | None


class Sitting:
    """Whatever writes does so first, so a failure leaves the grader where they were.

    The queue changes only with the selection: a fit that was just graded is still one step back.
    """

    def __init__(self, study: Study, selection: Selection) -> None:
        from swarmseg.study.nesting import no_results, refuse_a_part

        self.study = study
        refuse_a_part(study.folder)
        listing = study.listing()
        if not listing.entries:
            unreadable = listing.unreadable
            raise InputError(unreadable[0]) if unreadable else no_results(study.folder)
        self.unreadable = listing.unreadable
        self.entries = {entry.place: entry for entry in listing.entries}
        self.selection = selection
        self._undoable: list[_Before] = []
        self.select(selection)

    @property
    def entry(self) -> Entry | None:
        """None if the queue is empty."""
        return self.queue[self.position] if self.queue else None

    @property
    def mine(self) -> Judgement | None:
        return self.entry and self.study.grades.by(self.selection.grader, self.entry)

    @property
    def can_undo(self) -> bool:
        return bool(self._undoable)

    @property
    def ungraded(self) -> int:
        """How many in the queue this grader has not graded."""
        return self._count_ungraded(self.queue)

    @property
    def ungraded_in_study(self) -> int:
        return self._count_ungraded(self.entries.values())

    def nearby(self, ahead: int) -> list[Entry]:
        """The present fit, those ahead and the one behind: the most urgent first."""
        behind = self.queue[max(self.position - 1, 0) : self.position]
        return self.queue[self.position : self.position + 1 + ahead] + behind

    def select(self, selection: Selection) -> None:
        if person_key(selection.grader) != person_key(self.selection.grader):
            self._undoable.clear()
        queue = selection.queue(self.entries.values(), self.study.grades)
        self.selection, self.position, self.queue = selection, 0, queue

    def move(self, step: int) -> bool:
        """False at either end of the queue."""
        is_within = 0 <= self.position + step < len(self.queue)
        self.position += step * is_within
        return is_within

    def grade(self, grade: Grade, note: str) -> None:
        entry, before = self.entry, self.mine
        assert entry
        self.study.grade(entry, self.selection.grader, grade, note)
        self._undoable.append(_Before(entry, before.grade if before else None))

    def annotate(self, note: str) -> None:
        """Change the note on the present fit, and keep its grade."""
        mine = self.mine
        if self.entry and note != (mine.note if mine else ""):
            self.study.grade(self.entry, self.selection.grader, mine.grade if mine else None, note)

    def undo(self) -> None:
        """Take the latest grade back, and return to its fit. The note stays."""
        entry, grade = self._undoable[-1]
        now = self.study.grades.by(self.selection.grader, entry)
        self.study.grade(entry, self.selection.grader, grade, now.note if now else "")
        self._undoable.pop()
        places, place = [each.place for each in self.queue], entry.place
        if place in places:
            self.position = places.index(place)
        else:
            self.queue.insert(self.position, self.entries[place])

    def renew(self, entry: Entry) -> None:
        """The present fit has been corrected or run again, here or by someone else."""
        self.entries[entry.place] = self.queue[self.position] = entry

    def _count_ungraded(self, entries: Iterable[Entry]) -> int:
        said = (self.study.grades.by(self.selection.grader, entry) for entry in entries)
        return sum(not (each and each.grade) for each in said)
