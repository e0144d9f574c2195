"""Asks where to save, and writes in a worker thread."""

from collections.abc import Callable, Mapping
from pathlib import Path

from qtpy.QtWidgets import QFileDialog, QWidget

from napari_swarmseg.controls import Message
from napari_swarmseg.errands import Errands
from swarmseg.images.volume import Volume

_VOLUME_FORMATS = {
    "NIfTI (*.nii.gz *.nii)": ".nii.gz",
    "NRRD (*.nrrd)": ".nrrd",
    "MetaImage (*.mha)": ".mha",
    "TIFF (*.tif *.tiff)": ".tif",
}


class Files:
    def __init__(self, dock: QWidget, message: Message) -> None:
        self.folder: Path | None = None
        """Where the user last saved."""
        self.errands = Errands(dock)
        self.errands.failed.connect(message.complain)
        self._dock, self._message = dock, message

    def ask(
        self, source: Volume, what: str, formats: Mapping[str, str] | None = None
    ) -> Path | None:
        """`formats` has the suffix for each filter. Left out, they are those for a volume."""
        formats = formats or _volume_formats(source)
        folder = self.folder or (source.path.parent if source.path else Path.cwd())
        dialog = QFileDialog(self._dock, f"Save the {what}", str(folder))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilters(formats)
        dialog.setDefaultSuffix(next(iter(formats.values())))
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(formats[chosen]))
        # With no suffix here, the chosen format gives it, before the dialog asks about replacing.
        dialog.selectFile(f"{_stem(source)}_{what}")
        chosen = dialog.selectedFiles() if dialog.exec() else []
        dialog.deleteLater()
        return Path(chosen[0]) if chosen else None

    def write(self, path: Path, writer: Callable[[Path], object]) -> None:
        self.folder = path.parent
        self._message.say(f"Saving {path.name}…")
        self.errands.do(path, lambda: writer(path), lambda _: self._message.say(f"Saved {path}"))


def _volume_formats(source: Volume) -> dict[str, str]:
    """The source's own format comes first."""
    suffix = source.path.suffix.lower() if source.path else ""
    return dict(sorted(_VOLUME_FORMATS.items(), key=lambda each: f"*{suffix}" not in each[0]))


def _stem(source: Volume) -> str:
    name = source.name.removesuffix(".gz")
    stem = Path(name).stem if source.path and source.path.is_file() else name
    return "".join("_" if letter in '.<>:"/\\|?*' else letter for letter in stem)
