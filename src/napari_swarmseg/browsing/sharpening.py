"""Reads a closer picture for a stage, once the camera has come to rest."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from napari_swarmseg.browsing.stage import Stage
from napari_swarmseg.browsing.views import Viewfinder
from napari_swarmseg.dock import Dock
from napari_swarmseg.errands import Errands
from napari_swarmseg.timers import single_shot

if TYPE_CHECKING:
    from swarmseg.images.section import Patch

_SETTLE_MS = 250


class Sharpener(Errands):
    def __init__(self, dock: Dock, stage: Stage, finder: Callable[[], Viewfinder | None]) -> None:
        super().__init__(dock)
        self._stage, self._finder = stage, finder
        self._settle = single_shot(self, _SETTLE_MS, self._sharpen)
        camera = dock.viewer.scene.camera
        for emitter in (camera.events.zoom, camera.events.center):
            dock.listen(emitter, self._on_camera)

    def _on_camera(self) -> None:
        self._settle.start()

    def _sharpen(self) -> None:
        stage, view, finder = self._stage, self._stage.view, self._finder()
        if view and finder and stage.is_on_display and (box := stage.blurred()):

            def show(detail: Patch) -> None:
                if view is stage.view:
                    stage.sharpen(detail)

            self.do("detail", lambda: finder.closer(view, box), show)
