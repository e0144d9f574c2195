"""The part of `scripts/check-install` that looks at an installed copy from within.

usage: python probe_install.py core|viewer
"""

import pkgutil
import sys
from importlib import import_module
from importlib.util import find_spec

import swarmseg

PLUGIN = "napari-swarmseg"
OPTIONAL = {"czifile", "liffile", "nd2", "sklearn", "svgelements"}


def core() -> None:
    """Import all of the core without Qt, and leave two simulated scans in this folder."""
    from swarmseg.brain.simulated import simulated_head
    from swarmseg.cli import SUMMARIES, load_command
    from swarmseg.lung.simulated import simulated_chest

    assert not any(map(find_spec, ("PyQt5", "PyQt6", "PySide2", "PySide6")))
    for module in pkgutil.walk_packages(swarmseg.__path__, "swarmseg."):
        try:
            if module.name != "swarmseg.__main__":
                import_module(module.name)
        except ModuleNotFoundError as error:
            if error.name not in OPTIONAL:
                raise
    assert all(map(load_command, SUMMARIES))
    assert "napari" not in sys.modules
    for name, scan in {"chest": simulated_chest()[0], "head": simulated_head().volume}.items():
        swarmseg.write_volume(f"{name}.nii.gz", scan.array, scan)


def viewer() -> None:
    """Open each dock and each sample that needs no download, and read a file."""
    import napari
    from npe2 import PluginManager

    window = napari.Viewer()
    listed = PluginManager.instance().get_manifest(PLUGIN).contributions
    for dock in listed.widgets:
        window.window.add_plugin_dock_widget(PLUGIN, dock.display_name)
    for sample in listed.sample_data:
        if "download" not in sample.display_name:
            assert window.open_sample(PLUGIN, sample.key)
            window.layers.clear()
    assert window.open("results/mask.nii.gz", plugin=PLUGIN)
    window.close()
    counts = map(len, (listed.widgets, listed.readers, listed.sample_data))
    print("napari lists {} docks, {} reader and {} samples.".format(*counts))


if __name__ == "__main__":
    assert "site-packages" in swarmseg.__file__
    {"core": core, "viewer": viewer}[sys.argv[1]]()
