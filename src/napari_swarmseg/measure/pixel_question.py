"""Asks for the pixel size, once a study, if an image has none."""

import re

from qtpy.QtWidgets import QLabel, QLineEdit, QWidget

from napari_swarmseg.controls import Message, button, reporting, row, stack
from napari_swarmseg.measure import work
from napari_swarmseg.measure.bench import Bench
from swarmseg.sections.measuring.parameters import MeasureParameters


class PixelQuestion(QWidget):
    def __init__(self, bench: Bench, message: Message) -> None:
        super().__init__()
        self._bench, self._message = bench, message
        self.is_wanted = False
        """Whether an image without a pixel size has turned up."""
        self.answer = QLineEdit()
        self.answer.setToolTip("The side of a pixel, for all the images that do not give theirs.")
        self.answer.returnPressed.connect(self._use)
        self.use = button("Use", "Give sizes in µm.", self._use)
        self.unknown = button("Not known", "Give sizes in pixels only.", lambda: self._save(None))
        question = Message()
        question.complain("An image has no pixel size. What is it?")
        answers = row(self.answer, QLabel("µm"), self.use, self.unknown, stretch=0)
        stack(self, question, answers, spacing=2)

    def refresh(self) -> None:
        look, settings = self._bench.look, self._bench.settings
        self.is_wanted |= bool(look and not look.measurement.pixel_size)
        is_answered = not settings or settings.asked_pixel_size or settings.parameters.pixel_size
        self.setVisible(self.is_wanted and not is_answered)

    def _use(self) -> None:
        with reporting(self._message):
            typed = re.sub(r"[uµμ]m(/px)?$", "", self.answer.text().strip()).replace(",", ".")
            self._save(MeasureParameters.checked(pixel_size=typed.strip()).pixel_size)

    def _save(self, pixel_size: float | None) -> None:
        self._bench.settle(work.answer_pixel_size, pixel_size)
        sizes = f"{pixel_size:g} µm a pixel, where an image gives none" if pixel_size else ""
        self._message.say(f"{sizes}. Press Measure all." if sizes else "Sizes stay in pixels.")
