"""Each feature's inputs, and how Python, the command line and the dock are set to work on them."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import swarmseg
from benchmarks.enlarging import copy_images, enlarge, refine

PROX1 = "mouse/sagittal/allen_ish_Prox1.jpg"
BRAINWEB = "brain/brainweb/t1_1mm.nii.gz"
LIDC = "lung/scans/LIDC-IDRI-0001.nii.gz"
SAMPLES = Path(__file__).parents[2] / "sample_data"
TENFOLD = 10 ** (1 / 3)


@dataclass(frozen=True)
class Case:
    title: str
    path: Path
    click: tuple[int, ...] = ()
    preset: str = ""
    has_peer: bool = True
    """False where the peer would take longer than all the rest."""


class Feature:
    """Its cases go from small to large. `out` is where a run may write."""

    name: str
    dock: str
    peer: str
    reads_lazily = False

    def __init__(self, data: Path, scratch: Path) -> None:
        self.data, self.scratch, self.out = data, scratch, scratch / "out"

    def cases(self) -> list[Case]:
        raise NotImplementedError

    def reset(self, case: Case) -> None:
        """Undo a run, so that the next has all of the work to do."""
        shutil.rmtree(self.out, ignore_errors=True)

    def read(self, case: Case) -> Any:
        return swarmseg.read_volume(case.path)

    def work(self, case: Case, read: Any) -> object:
        raise NotImplementedError

    def arguments(self, case: Case) -> list[object]:
        return [self.name, case.path, "--out", self.out]

    def show(self, case: Case, dock: Any) -> None:
        """Do all that a user does before pressing the dock's main button."""
        dock.viewer.open(case.path, plugin="napari-swarmseg")

    def has_result(self, dock: Any) -> bool:
        return bool(dock.outcome)


class Locate(Feature):
    name, dock, peer, reads_lazily = "locate", "Localize", "Pillow's decode at 1/8 size", True

    def cases(self):
        return [
            Case("crop", self.data / "mouse/sagittal_crops/allen_ish_Dsp.png"),
            Case("whole section", self.data / PROX1),
            Case("105 megapixels", self.large_section()),
        ]

    def large_section(self) -> Path:
        path = self.scratch / "enlarged.jpg"
        return path if path.exists() else enlarge(self.data / PROX1, path)

    def read(self, case):
        return swarmseg.read_section(case.path)

    def work(self, case, read):
        return swarmseg.locate(read)


class Batch(Feature):
    name, dock, peer = "batch", "Batch", Locate.peer

    def cases(self):
        sections = sorted((self.data / "mouse/sagittal").glob("allen_ish_*.jpg"))
        return [
            Case(f"{count} sections", copy_images(sections, count, self.scratch / str(count)))
            for count in (2, 3, 30)
        ]

    def read(self, case):
        return case.path

    def work(self, case, read):
        assert not swarmseg.locate_all(read, self.out).failed

    def arguments(self, case):
        return ["locate", case.path, "--out", self.out]

    def show(self, case, dock):
        dock.images.setText(str(case.path))
        dock.results.setText(str(self.out))

    def has_result(self, dock):
        return dock.bar.message.text().startswith("Finished")


class Measure(Feature):
    name, dock, peer = "measure", "Measure", "Pillow's decode"

    def cases(self):
        cases = Locate(self.data, self.scratch).cases()
        for case in cases:
            assert not swarmseg.locate_all(case.path, self.read(case)).failed
        swarmseg.measure(self.read(cases[-1]), pixel_size=1.05)  # The study remembers it.
        return cases

    def reset(self, case):
        shutil.rmtree(self.read(case) / "measuring/sections", ignore_errors=True)

    def read(self, case):
        return self.scratch / case.title

    def work(self, case, read):
        assert swarmseg.measure(read).measured

    def arguments(self, case):
        return ["measure", self.read(case)]

    def show(self, case, dock):
        dock.open_study(self.read(case))

    def has_result(self, dock):
        return "1 measured" in dock.bar.message.text()


class Grow(Feature):
    name, dock, peer = "grow", "Colony", "SimpleITK's ConfidenceConnected"

    def cases(self):
        click, large = (89, 127, 64), _large_head(self)
        return [
            Case("toroid", SAMPLES / "toroid.nii.gz", (35, 35, 56), "default"),
            Case("nodule in a CT", self.data / LIDC, (90, 366, 315), "nodule"),
            Case("white matter", self.data / BRAINWEB, click, "tissue"),
            Case("at 10× the voxels", large, tuple(int(i * TENFOLD) for i in click), "tissue"),
        ]

    def work(self, case, read):
        return swarmseg.grow(read, [case.click], preset=case.preset)

    def arguments(self, case):
        options = ["--anthill", ",".join(map(str, case.click)), "--preset", case.preset]
        return ["grow", case.path, *options, "--out", self.out / "mask.nii.gz"]

    def show(self, case, dock):
        from napari_swarmseg.planes import turn_to
        from napari_swarmseg.scans.scene import Scene

        super().show(case, dock)
        scene = Scene.on_display(dock.viewer, dock.image.layer)
        (point,) = scene.to_points(case.click)
        turn_to(dock.viewer, scene.layer, point)
        dock.preset.show_entries({"preset": case.preset})
        dock.anthills.place(point)


class Nodules(Feature):
    name, dock, peer = "nodules", "Nodules", "SimpleITK's Gaussian"

    def cases(self):
        from swarmseg.lung.simulated import simulated_chest

        chest, _ = simulated_chest()
        small = swarmseg.write_volume(self.scratch / "chest.nii.gz", chest.array, chest)
        large = refine(self.data / LIDC, self.scratch / "thin.nii", (10, 1, 1))
        return [
            Case("simulated chest", small),
            Case("133 slices", self.data / LIDC),
            Case("1,330 slices", large, has_peer=False),
        ]

    def work(self, case, read):
        return swarmseg.find_nodules(read)

    def has_result(self, dock):
        return bool(dock.case)


class Tissues(Feature):
    name, dock, peer = "tissues", "Tissues", "N4 + Atropos"

    def cases(self):
        small = refine(self.data / BRAINWEB, self.scratch / "coarse.nii.gz", (0.5, 0.5, 0.5))
        return [
            Case("head at 2 mm", small),
            Case("head at 1 mm", self.data / BRAINWEB),
            Case("at 10× the voxels", _large_head(self), has_peer=False),
        ]

    def work(self, case, read):
        return swarmseg.tissue_fractions(read)

    def has_result(self, dock):
        return bool(dock.result)


def _large_head(feature: Feature) -> Path:
    path = feature.scratch / "fine.nii"
    return path if path.exists() else refine(feature.data / BRAINWEB, path, (TENFOLD,) * 3)


FEATURES = {kind.name: kind for kind in (Locate, Batch, Measure, Grow, Nodules, Tissues)}
