import numpy as np
import pytest

from benchmarks.outlined_nodules import rows_of
from swarmseg import InputError, Volume, find_nodules, read_volume
from swarmseg.images.grids import on_grid_of
from swarmseg.lung.findings import finding_at
from swarmseg.lung.froc import Mark, ScoredScan, froc, hits
from swarmseg.lung.grids import placed
from swarmseg.lung.pipeline import find_nodules_job
from swarmseg.lung.results import LEFT, RIGHT, StageDone
from swarmseg.lung.simulated import simulated_chest


def found_at(rate, detection, marks):
    centres = [finding.centre for finding in detection.findings]
    probabilities = [finding.probability for finding in detection.findings]
    return froc([ScoredScan(centres, probabilities, marks)]).found_at(rate)


def with_voxels(scan, array):
    return Volume(array, scan.spacing, origin=scan.origin)


def test_each_kind_of_nodule_is_found_once_and_measured(detection, chest_and_marks):
    _, marks = chest_and_marks
    assert found_at(1, detection, marks) == len(marks)
    on_marks = hits([finding.centre for finding in detection.findings], marks)
    assert on_marks.sum(axis=0).tolist() == [1] * len(marks)
    for mark, index in zip(marks, on_marks.argmax(axis=0), strict=True):
        finding = detection.findings[index]
        assert finding.diameter_mm == pytest.approx(mark.diameter_mm, abs=1.5)
        assert detection.nodules[finding.voxel] == index + 1
        assert detection.lungs[finding.voxel] == (LEFT if mark.x_mm > 0 else RIGHT)
        assert not detection.vessels[finding.voxel]


def test_the_trachea_is_airway_and_each_lung_has_a_tree(detection):
    trachea = detection.volume.to_voxel((0, 0, 60))
    assert detection.airways[trachea]
    assert not detection.lungs[trachea]
    assert set(detection.lungs[detection.vessels]) == {RIGHT, LEFT}
    assert np.median(detection.volume.array[detection.vessels]) > -500
    assert np.sign(detection.anatomy.hila[:, 0]).tolist() == [-1, 1]


def test_the_job_shows_each_stage_and_repeats_the_result(detection):
    job, fractions, layers = find_nodules_job(detection.volume), [], {}
    with pytest.raises(StopIteration) as end:  # noqa: PT012
        while progress := next(job):
            fractions.append(progress.fraction)
            if isinstance(progress, StageDone):
                layers[progress.layer] = progress.view()
    assert end.value.value.findings == detection.findings
    assert list(layers) == ["lungs", "airways", "vessels", "candidates", "nodules"]
    assert np.array_equal(layers["nodules"], detection.nodules)
    assert (np.diff(fractions) > -1e-9).all()


def test_the_order_and_sense_of_the_axes_do_not_matter(detection):
    scan, to_scan = detection.volume, np.eye(4)[:, [1, 2, 0, 3]]
    to_scan[:, 2] *= -1
    to_scan[0, 3] = scan.shape[0] - 1
    turned = find_nodules(placed(scan.array[::-1].transpose(1, 2, 0), scan.affine @ to_scan))
    for one, other in zip(detection.findings[:5], turned.findings, strict=False):
        assert one.centre == pytest.approx(other.centre, abs=1)
        assert one.probability == pytest.approx(other.probability, abs=0.02)
    lungs = on_grid_of(scan, placed(turned.lungs, turned.volume.affine))
    assert np.mean(lungs == detection.lungs) > 0.995


@pytest.mark.parametrize("padding", [-3024, -1024, np.nan])
def test_a_padded_field_of_view_that_cuts_the_lungs(chest_and_marks, padding):
    scan, marks = chest_and_marks
    y, x = np.indices(scan.shape[1:]) - np.reshape(scan.shape[1:], (2, 1, 1)) / 2
    array = np.where(np.hypot(y, x) < 99, scan.array + 0.3, padding)
    inner = [mark for mark in marks if np.hypot(mark.x_mm, mark.y_mm) < 90]
    assert found_at(2, find_nodules(with_voxels(scan, array)), inner) == len(inner) == 4


def test_a_part_of_one_lung_without_the_trachea(chest_and_marks):
    scan, marks = chest_and_marks
    part = Volume(scan.array[15:38, :, :125], scan.spacing, origin=scan.to_patient((15, 0, 0)))
    assert found_at(1, find_nodules(part), marks[1:2]) == 1


@pytest.mark.parametrize(("spacing", "noise"), [((0.6, 1.2, 1.2), 80), ((3, 1, 1), 15)])
def test_thin_noisy_slices_and_thick_ones(spacing, noise):
    scan, marks = simulated_chest(1, spacing, noise)
    assert found_at(2, find_nodules(scan), marks) == len(marks)


def test_a_click_makes_a_finding(chest_and_marks):
    scan, (mark, *_) = chest_and_marks
    centre = mark.x_mm, mark.y_mm, mark.z_mm
    finding = finding_at(scan, np.add(scan.to_voxel(centre), (0, 2, -2)))
    assert finding.centre == pytest.approx(centre, abs=1)
    assert finding.diameter_mm == pytest.approx(mark.diameter_mm, abs=1.5)
    with pytest.raises(InputError, match="no nodule could be outlined"):
        finding_at(scan, (2, 2, 2))


def test_a_real_scan(data_dir):
    case = "LIDC-IDRI-0003"
    marks = [
        Mark(*(float(row[key]) for key in ("x_mm", "y_mm", "z_mm", "diameter_mm")))
        for row in rows_of(data_dir / "lung/nodules.csv")
        if row["case"] == case and row["counts"] == "1"
    ]
    found = find_nodules(read_volume(data_dir / f"lung/scans/{case}.nii.gz"))
    assert found_at(8, found, marks) == 3
    truth = np.isin(read_volume(data_dir / f"lung/lung_masks/{case}.nii.gz").array, (3, 4))
    lungs = found.lungs > 0
    assert 2 * (lungs & truth).sum() / (lungs.sum() + truth.sum()) > 0.97
