"""What the user has asked for: which section, and with which options."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any, ClassVar, Self
from weakref import WeakValueDictionary

from napari.layers import Image
from napari.viewer import Viewer
from qtpy.QtCore import QObject, Signal

_ABOUT_ONE_IMAGE = ("pixel_size", "channel", "polarity", "plate", "region")


class Request(QObject):
    """The image and the forms' entries. All docks of a viewer show the same one.

    What was said about one image is kept for it, and never applied to another.
    """

    changed = Signal()
    edited = Signal()
    """An entry changed, and not merely the image."""
    _by_viewer: ClassVar[WeakValueDictionary[int, Any]] = WeakValueDictionary()

    def __init__(self) -> None:
        super().__init__()
        self.layer: Image | None = None
        self._general: dict[str, Any] = {}
        self._by_image: defaultdict[Hashable, dict[str, Any]] = defaultdict(dict)

    @classmethod
    def of(cls, viewer: Viewer) -> Self:
        return cls._by_viewer.setdefault(id(viewer), cls())

    @property
    def entries(self) -> dict[str, Any]:
        return self._general | self._own

    def choose(self, layer: Image | None) -> None:
        self.layer = layer
        self.changed.emit()

    def enter(self, name: str, entry: Any) -> None:
        (self._own if name in _ABOUT_ONE_IMAGE else self._general)[name] = entry
        self.changed.emit()
        self.edited.emit()

    def reset(self) -> None:
        self._general.clear()
        self._own.clear()
        self.changed.emit()
        self.edited.emit()

    @property
    def _own(self) -> dict[str, Any]:
        return self._by_image[None if self.layer is None else self.layer.unique_id]
