"""What the docks for sections share: the chosen image, and the options given for it."""

from collections.abc import Callable, Collection
from contextlib import suppress

from napari.layers import Image
from napari.utils.events import Event
from napari.viewer import Viewer
from qtpy.QtWidgets import QLabel

from napari_swarmseg.controls import Message, RunBar, button, reporting, row
from napari_swarmseg.dock import Dock
from napari_swarmseg.editors import Choice
from napari_swarmseg.form import ParameterForm
from napari_swarmseg.planes import Plane
from napari_swarmseg.request import Request
from napari_swarmseg.section_layers import REGION, show_region
from napari_swarmseg.sources import Origin, image_of, image_title
from swarmseg.errors import InputError
from swarmseg.geometry import Box
from swarmseg.sections.parameters import LocateParameters

_NO_IMAGE = "Open a section first: drop its file on the window, or use File > Open Sample."


class SectionDock(Dock):
    """Starts with the image and the main button. `given_row` names any option that is set.

    A subclass implements `start`, places `given_row` and `form`, and then calls `refresh`.
    """

    def __init__(
        self, viewer: Viewer, verb: str, purpose: str, fields: Collection[str] | None = None
    ) -> None:
        super().__init__(viewer)
        self.request = Request.of(self.viewer)
        self._prompt = f"Press {verb} to {purpose}."
        self._images: list[Image] = []
        self._introduced: object = self

        self.image = Choice(())
        self.image.setToolTip("The section. Of a stack, the plane on display is used.")
        self.image.activated.connect(self._choose_listed)
        self.bar = RunBar(self.runner, verb, f"{purpose.capitalize()}.", self._run, pausable=False)
        self.form = ParameterForm(LocateParameters, fields)
        self.form.edited.connect(self.request.enter)
        self.given = Message()
        self.reset = button("Reset", "Leave every option to its default.", self.request.reset)
        self.given_row = row(self.given, self.reset, stretch=0)
        for widget in (row(QLabel("Image"), self.image, stretch=1), self.bar):
            self.column.addWidget(widget)

        self.request.changed.connect(self._show_request)
        self.request.edited.connect(self._show_region)
        self.closed.connect(self._leave_request)
        layers = self.viewer.layers
        for emitter in (layers.events.inserted, layers.events.removed, layers.events.renamed):
            self.listen(emitter, self._on_layers)
        self.listen(layers.selection.events.active, self._on_selection)

    def start(self, plane: Plane, parameters: LocateParameters) -> None:
        raise NotImplementedError

    def introduce(self) -> None:
        """Say what comes next, now that another image is chosen."""
        if not self.runner.running:
            self.bar.message.say(_NO_IMAGE if self.request.layer is None else self._prompt)

    def refresh(self) -> None:
        """List the images. The channels of a file that this plugin opened are one image."""
        images: dict[int, Image] = {}
        for layer in self.viewer.layers:
            if isinstance(layer, Image) and not self.overlays.owns(layer):
                images.setdefault(id(image_of(layer)), layer)
        self._images = list(images.values())
        self.image.offer(image_title(layer) for layer in self._images)
        candidates = self.request.layer, self.viewer.layers.selection.active, *self._images[::-1]
        listed = (images.get(id(image_of(layer))) for layer in candidates if layer is not None)
        self.request.choose(next((layer for layer in listed if layer is not None), None))

    def with_plane(self, action: Callable[[Plane], object]) -> None:
        """Act on the chosen image's plane. A fault in the input becomes the dock's message."""
        with reporting(self.bar.message):
            action(Plane.on_display(self.viewer, self.request.layer))

    def _run(self) -> None:
        self.with_plane(lambda plane: self.start(plane, self.form.checked(self.request.entries)))

    def _choose_listed(self, index: int) -> None:
        self.request.choose(self._images[index])

    def _on_layers(self, event: Event) -> None:
        if event.type == "renamed" or isinstance(event.value, Image):
            self.refresh()

    def _on_selection(self, event: Event) -> None:
        for layer in self._images:
            if event.value is not None and image_of(layer) is image_of(event.value):
                self.request.choose(layer)

    def _leave_request(self) -> None:
        self.request.changed.disconnect(self._show_request)
        self.request.edited.disconnect(self._show_region)

    def _show_request(self) -> None:
        layer, entries = self.request.layer, self.request.entries
        self.image.setCurrentIndex(self._images.index(layer) if layer in self._images else -1)
        self.bar.set_ready(layer is not None)
        if layer is not self._introduced:
            self._introduced = layer
            self.form.offer("channel", _channels(layer))
            self.introduce()
        self.form.show_entries(entries)
        given = self.form.describe(entries)
        self.given.say(f"Given: {given}")
        self.given_row.setVisible(bool(given))

    def _show_region(self) -> None:
        """Outline the region that was given, whether it was drawn or typed."""
        layer = self.request.layer
        if layer is None:
            return
        with suppress(InputError):  # It may be half typed.
            if region := self.form.checked({"region": self.request.entries.get("region")}).region:
                show_region(self.overlays, Plane.on_display(self.viewer, layer), Box(*region))
                return
        self.overlays.clear(layer, REGION)


def _channels(layer: Image | None) -> tuple[str, ...]:
    if layer is None:
        return ()
    origin = Origin.of(layer)
    return origin.section.channels if origin else ("red", "green", "blue") if layer.rgb else ()
