"""What the dock says about the present fit."""

from napari_swarmseg.browsing.views import View
from napari_swarmseg.grade.selection import Graded, Selection
from napari_swarmseg.grade.sitting import Sitting
from swarmseg.study.entries import Entry
from swarmseg.study.grades import Grade, Judgement
from swarmseg.study.wording import plate_in_words


def heading(sitting: Sitting) -> str:
    if sitting.entry is None:
        return f"None of the {len(sitting.entries):,} fits passes the filters."
    return f"{sitting.position + 1:,} of {len(sitting.queue):,}: {sitting.entry.title}"


def facts(sitting: Sitting, view: View | None) -> str:
    entry, selection = sitting.entry, sitting.selection
    if entry is None or view is None:
        return _how_to_see_more(selection)
    has_lines, sought = bool(view.fit.lines), view.localization.sought
    if selection.is_blind:
        said = [] if has_lines else ["Nothing is traced."]
    elif entry.corrected_by:
        said = [f"Corrected by {entry.corrected_by}{'.' if has_lines else f': no {sought}.'}"]
    else:
        plate = "" if entry.plate is None else f", {plate_in_words(entry.plane, entry.plate)}"
        if view.fit.plane and not has_lines:
            plate = f": it looks {view.fit.plane}"
        status = entry.status.replace("_", " ").capitalize()
        said = [f"{status}{plate}, confidence {entry.confidence:.2f}, {entry.method} method."]
    if not has_lines:
        said.append(f"Perfect if there is no {sought}, else Error.")
    return " ".join([*said, *map(_opinion, selection.of_others(entry, sitting.study.grades))])


def graded(entry: Entry, grade: Grade) -> str:
    return f"Graded {grade.capitalize()}: {entry.title}"


def at_the_end(sitting: Sitting) -> str:
    if skipped := sitting.ungraded:
        return f"That was the last one. You skipped {skipped:,}."
    if hidden := sitting.ungraded_in_study:
        return f"That was the last one. The filters hide {hidden:,} that you have yet to grade."
    return "That was the last one. All are graded."


def opened(sitting: Sitting) -> str:
    count, unreadable = len(sitting.entries), sitting.unreadable
    said = f"{count:,} {'fit' if count == 1 else 'fits'} in this study."
    if unreadable:
        said += f" {len(unreadable):,} of its files cannot be read, such as {unreadable[0]}"
    return said


def _how_to_see_more(selection: Selection) -> str:
    advice = {
        "clear the name": selection.name.strip(),
        "choose “Any status”": selection.status,
        f"choose “{Graded.ANY}”": selection.graded is not Graded.ANY,
    }
    return f"To see more, {' or '.join(step for step, helps in advice.items() if helps)}."


def _opinion(judgement: Judgement) -> str:
    grade = judgement.grade.capitalize() if judgement.grade else "no grade"
    return f"{judgement.grader}: {grade}" + (f" (“{judgement.note}”)." if judgement.note else ".")
