"""Tiny scans, and a stand-in for the nodule search that lists their bright cubes."""

from pathlib import Path

import numpy as np
import pytest
from pydicom import Dataset, uid
from scipy import ndimage

from swarmseg import Volume, write_volume
from swarmseg.batch.engine import map_job
from swarmseg.images.window import Window
from swarmseg.jobs import drain
from swarmseg.lung.results import Finding
from swarmseg.study.nodules.listing import Listed
from swarmseg.study.nodules.review import labels_of
from swarmseg.study.scans import batch, identity
from swarmseg.study.scans.folder import Leave, Outcome
from swarmseg.study.scans.products import NODULES
from swarmseg.tables import read_table

CUBES = (4, 6, 6), (10, 22, 8), (14, 8, 24)
"""Their centres, the likeliest first. Each is larger than the one before."""
FLIPPED = (-1, 0, 0), (0, -1, 0), (0, 0, 1)


def write_scan(path, seed=0):
    array = np.random.default_rng(seed).integers(-870, -830, (20, 32, 32)).astype(np.int16)
    for reach, centre in enumerate(CUBES, 1):
        array[tuple(slice(at - reach, at + reach + 1) for at in centre)] = 40
    like = Volume(array, (2, 1, 1), origin=(5, -60, -70), direction=FLIPPED)
    return write_volume(Path(path).absolute(), array, like)


def write_dicom(folder, volume, series="1.2.3", **elements):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for index, pixels in enumerate(volume.array):
        dataset = Dataset()
        dataset.SOPClassUID = uid.CTImageStorage
        dataset.set_pixel_data(pixels, "MONOCHROME2", 16)
        usual = {
            "Modality": "CT",
            "SeriesInstanceUID": series,
            "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
            "ImagePositionPatient": volume.to_patient((index, 0, 0)).round(3).tolist(),
            "PixelSpacing": list(volume.spacing[1:]),
        }
        dataset.update(usual | elements)
        dataset.save_as(Path(folder, f"{series}-{index}.dcm"), enforce_file_format=True)


def list_cubes(volume, masks, scan, recipe):
    yield from ()
    listed = []
    for rank, box in enumerate(ndimage.find_objects(ndimage.label(volume.array > 0)[0])):
        window = Window.between([each.start for each in box], [each.stop for each in box])
        features = dict.fromkeys(("volume_mm3", "mean_hu", "peak_hu", "solid_share"), 1.0)
        centre, mask = volume.to_patient(CUBES[rank]), np.ones(window.shape, bool)
        size, probability = window.shape[1], 0.9 - 0.3 * rank
        listed.append(
            Listed.of(Finding(*centre, CUBES[rank], size, probability, features, window, mask))
        )
    arrays = volume.array < 0, volume.array > 100, labels_of(listed, volume)
    rows = [each.row(number) for number, each in enumerate(listed, 1)]
    details = {"findings": [each.model_dump(mode="json") for each in listed]}
    named = zip(NODULES.volumes, arrays, strict=True)
    return Outcome.of(volume, scan, recipe, named, rows, details)


def run(*inputs, out="out", seed=0, workers=None, scheduler=None, pairings=(), **leave):
    """What became of each scan, by its name."""
    paths = list(map(Path, inputs))
    order = batch.Order(paths, Path(out), workers, scheduler, Leave(**leave), pairings)
    done = drain(batch.scans_job(NODULES, list_cubes, {"seed": seed}, order))
    return {notice.name: notice for notice in done.notices}


def fates(*inputs, **options):
    return {name: notice.fate for name, notice in run(*inputs, **options).items()}


def column(table, name):
    return [row.text(name) for row in read_table(table, [name])]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    """Also without the user's cache, and without the second that it takes to start a worker."""

    def one_by_one(work, items, receive, **options):
        for item in items:
            yield from map_job(work, [item], receive, **options)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(identity, "user_cache_path", lambda name: tmp_path / ".cache")
    monkeypatch.setattr(batch, "map_job", one_by_one)
