"""The list of findings, the verdicts on them, and adding one that was missed."""

from collections.abc import Callable
from functools import partial

import numpy as np
from napari.layers import Image
from qtpy.QtCore import QSettings, Qt
from qtpy.QtWidgets import QLabel, QLineEdit, QWidget

from napari_swarmseg import keys
from napari_swarmseg.browsing.presence import Presence
from napari_swarmseg.controls import Message, button, reporting, row, stack
from napari_swarmseg.dock import PLUGIN, Dock
from napari_swarmseg.errands import Errands
from napari_swarmseg.nodules.case import Case
from napari_swarmseg.nodules.layers import NODULES, NoduleLayers
from napari_swarmseg.nodules.table import FindingTable
from napari_swarmseg.planes import turn_to, unit_factors
from napari_swarmseg.scans.anthill_tool import AnthillTool
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.window import as_voxel
from swarmseg.study.grades import Grade, checked_name
from swarmseg.study.nodules.listing import ACCEPT, REJECT, Listed

_WIDEST_VIEW_MM = 160
_VERDICTS = {ACCEPT: "accepted", REJECT: "rejected", None: "has no verdict of yours"}


class ReviewPanel(QWidget):
    """`save` files an unsaved case, asking where, and tells whether it did."""

    def __init__(
        self, dock: Dock, layers: NoduleLayers, message: Message, save: Callable[[], bool]
    ) -> None:
        super().__init__()
        self._dock, self._layers, self._message, self._save = dock, layers, message, save
        self.case: Case | None = None
        self.errands = Errands(self)
        self._settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, PLUGIN)
        self.grader = QLineEdit(self._settings.value("grader", "", str))
        self.grader.setPlaceholderText("Your name")
        self.grader.setToolTip("It is stored with each of your verdicts.")
        self.table, self.tally = FindingTable(), Message()
        yes, no = keys.GRADE_KEYS[ACCEPT], keys.GRADE_KEYS[REJECT]
        actions: dict[str, tuple[str, str, Callable[[], object]]] = {
            yes: ("Accept", "It is a nodule. Goes on to the next.", partial(self.judge, ACCEPT)),
            no: ("Reject", "It is no nodule. Goes on to the next.", partial(self.judge, REJECT)),
            keys.UNDO: ("Clear", "Take back your verdict on this one.", partial(self.judge, None)),
            keys.BACK: ("Back", "Go to the finding above.", partial(self._step, -1)),
            keys.SKIP: ("Next", "Go to the finding below.", partial(self._step, 1)),
            keys.HIDE: ("Hide", "Hide the overlays, or show them again.", self._toggle),
        }
        self.buttons = {
            key: button(f"{text} ({key})", tooltip, action)
            for key, (text, tooltip, action) in actions.items()
        }
        self.adding = button("Add a missed nodule", "Then click its middle.", self._prompt)
        self.adding.setCheckable(True)
        buttons = list(self.buttons.values())
        for each in (*buttons, self.adding):  # A clicked button would answer to Space.
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        stack(
            self,
            row(QLabel("Grader"), self.grader, stretch=1),
            self.table,
            self.tally,
            row(*buttons[:3]),
            row(*buttons[3:]),
            self.adding,
            stretched=self.table,
            spacing=4,
        )

        self.tool = AnthillTool(dock, self._target)
        self._presence = Presence(dock, lambda: True)
        by_key = {key: each.click for key, each in self.buttons.items()}
        self._keys = keys.Keys(self, self._presence.window, by_key)
        self._presence.changed.connect(self._offer)
        dock.closed.connect(self._keys.close)
        self.tool.clicked.connect(self.add_at)
        self.table.chosen.connect(self._jump)
        self.errands.failed.connect(message.complain)
        self.grader.returnPressed.connect(self.table.setFocus)
        self.grader.textEdited.connect(lambda name: self._settings.setValue("grader", name.strip()))
        self.show_case(None)

    def show_case(self, case: Case | None) -> None:
        self.case = case
        self.adding.setChecked(False)
        self.table.empty()
        self.refresh()

    def refresh(self) -> None:
        rows = self.case.rows() if self.case else []
        reviews = [each["review"] for each in rows]
        self.table.show_rows(rows)
        counts = {review or "undecided": reviews.count(review) for review in sorted(set(reviews))}
        self.tally.say(", ".join(f"{count} {what}" for what, count in counts.items()))
        if self.case:
            self._layers.colour(self.case.scene.layer, reviews)
        self._offer()

    def judge(self, verdict: Grade | None) -> None:
        case, number = self.case, self.table.number
        if case is None or number is None:
            return
        with reporting(self._message):
            finding, following = case.findings[number - 1], self.table.beside(1)
            if not (grader := self._ready(case)):
                return
            assert case.review
            known = len(case.findings)
            try:
                case.review.judge(finding, grader, verdict)
            except OSError as error:
                raise InputError(f"The verdict was not saved: {error.strerror}.") from None
            self.refresh()
            self._message.say(f"Finding {number} {_VERDICTS[verdict]}.")
            self._publish(case, with_outlines=len(case.findings) != known)
            if verdict:
                self.table.go_to(following)

    def add_at(self, point: Array | None) -> None:
        case = self.case
        if case is None or point is None or not case.scene.holds(point[None]).all():
            self._message.complain("There is nothing of the scan under that click.")
            return
        self.adding.setChecked(False)
        voxel = as_voxel(case.scene.to_voxels(point[None])[0])
        with reporting(self._message):
            if number := next((n for n, f in enumerate(case.findings, 1) if f.covers(voxel)), 0):
                self.table.go_to(number)
                self._message.say(f"That is finding {number}, which is listed already.")
            elif grader := self._ready(case):
                self._message.say("Outlining the nodule…")
                outline = partial(Listed.at, case.scene.volume, voxel)
                self.errands.do(voxel, outline, partial(self._add, case, grader))

    def _add(self, case: Case, grader: str, finding: Listed) -> None:
        assert case.review
        with reporting(self._message):
            try:
                number = case.review.add(finding, grader)
            except OSError as error:
                raise InputError(f"The nodule was not saved: {error.strerror}.") from None
            self._publish(case, with_outlines=True)
            if case is self.case:
                self.refresh()
                self.table.go_to(number)
                size = finding.diameter_mm
                what = f"of {size:.1f} mm" if size else "as a point: it could not be outlined"
                self._message.say(f"Added finding {number}, {what}.")

    def _ready(self, case: Case) -> str:
        """The grader's name, once there is a folder for what they say. Else nothing."""
        if not self.grader.text().strip():
            self.grader.setFocus()
        grader = checked_name(self.grader.text())
        return grader if case.review or self._save() else ""

    def _publish(self, case: Case, *, with_outlines: bool) -> None:
        review, scene = case.review, case.scene
        assert review
        rows = review.rows()

        def write() -> tuple[list[str], Array | None]:
            outlines = case.outlines() if with_outlines else None
            return review.publish(rows, outlines, scene.volume), outlines

        def show(written: tuple[list[str], Array | None]) -> None:
            notes, outlines = written
            if notes:
                self._message.say(". ".join(notes))
            if outlines is not None and case is self.case:
                self._layers.show_stage(scene, NODULES, outlines)

        # Under a new topic each time, since the last errand must hold the latest rows.
        self.errands.do(object(), write, show)

    def _jump(self, number: int) -> None:
        assert self.case
        viewer, scene = self._dock.viewer, self.case.scene
        finding, camera = self.case.findings[number - 1], viewer.scene.camera
        point = scene.to_points(finding.voxel)[0]
        self._layers.ring(scene, point, finding.diameter_mm or 0)
        turn_to(viewer, scene.layer, point)
        camera.center = tuple(np.take(viewer.dims.point, viewer.dims.displayed))
        per_mm = unit_factors(viewer, scene.layer)[-1]
        camera.zoom = max(camera.zoom, min(viewer.canvas.size) / (_WIDEST_VIEW_MM * per_mm))
        self._offer()

    def _step(self, rows: int) -> None:
        self.table.go_to(self.table.beside(rows))

    def _toggle(self) -> None:
        assert self.case
        self._layers.toggle(self.case.scene.layer)

    def _prompt(self) -> None:
        if self.adding.isChecked() and self.case:
            self._dock.viewer.layers.selection.active = self.case.scene.layer
            self._message.say("Click the middle of the nodule.")

    def _offer(self) -> None:
        for key, each in self.buttons.items():
            is_verdict = key not in (keys.BACK, keys.SKIP, keys.HIDE)
            each.setEnabled(self.table.number is not None if is_verdict else self.case is not None)
        self.adding.setEnabled(self.case is not None)
        self._keys.set_enabled(self.case is not None and self._presence.is_in_front)

    def _target(self) -> tuple[Image, None] | None:
        is_armed = self.adding.isChecked() and self._presence.is_in_front
        return (self.case.scene.layer, None) if self.case and is_armed else None
