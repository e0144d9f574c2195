import numpy as np
import pytest
from scipy import ndimage

from swarmseg import Volume, read_volume, tissue_fractions
from swarmseg.brain.contrast import check_intensities
from swarmseg.brain.masks import brain_mask, lesion_mask
from swarmseg.brain.parameters import TISSUES
from swarmseg.brain.pipeline import tissue_fractions_job
from swarmseg.brain.simulated import simulated_head
from swarmseg.colony.scores import score
from swarmseg.colony.snapshots import GrowthProgress
from swarmseg.errors import InputError


def stacked(found):
    return np.stack([found.csf, found.gm, found.wm])


def rmse(found, fractions, mask):
    return np.sqrt(np.square(stacked(found) - fractions)[:, mask].mean(axis=1))


def like(head, array):
    return Volume(array, head.volume.spacing)


def test_fractions_are_near_the_truth_and_sum_to_one_in_the_brain(head, found):
    assert rmse(found, head.fractions, head.mask).max() < 0.09
    assert stacked(found).min() >= 0
    np.testing.assert_allclose(stacked(found).sum(axis=0), head.mask, atol=1e-5)


def test_volumes_are_in_ml(head, found):
    shares = head.fractions[:, head.mask]
    true = (shares / shares.sum(axis=0)).sum(axis=1) * 8 / 1000
    assert [found.volumes_ml[tissue] for tissue in TISSUES] == pytest.approx(true, rel=0.06)
    assert found.volumes_ml["brain"] == pytest.approx(head.mask.sum() * 8 / 1000)


def test_each_colony_keeps_to_its_tissue(head, found):
    shares = head.fractions / head.fractions.sum(axis=0).clip(min=0.5)
    for tissue, true in zip(TISSUES, shares, strict=True):
        assert true[found.pheromone[tissue] >= 200].mean() > 0.9
        assert all(true[anthill] > 0.5 for anthill in found.anthills[tissue])


def test_a_watched_job_shows_three_colonies_and_gives_the_same_result(head, found):
    job, labels = tissue_fractions_job(head.volume, head.mask), set()
    while True:
        try:
            progress = next(job)
        except StopIteration as stop:
            np.testing.assert_array_equal(stacked(stop.value), stacked(found))
            break
        if isinstance(progress, GrowthProgress):
            labels |= {view.label for view in progress.view()}
    assert labels == {1, 2, 3}


def test_strong_bias_is_corrected():
    head = simulated_head(seed=1, bias=0.4)
    corrected, plain = (
        rmse(tissue_fractions(head.volume, head.mask, correct_bias=each), head.fractions, head.mask)
        for each in (True, False)
    )
    assert corrected.max() < 0.1 < plain.max()


def test_orientation_and_thick_slices_do_not_matter():
    head = simulated_head(seed=2, spacing=(4, 2, 1.5))

    def turned(array):
        return np.moveaxis(array, -3, -1)[..., ::-1, :, ::-1]

    upright = tissue_fractions(head.volume, head.mask)
    other = tissue_fractions(Volume(turned(head.volume.array), (2, 1.5, 4)), turned(head.mask))
    assert rmse(upright, head.fractions, head.mask).max() < 0.1
    assert rmse(other, turned(stacked(upright)), turned(head.mask)).max() < 0.02


@pytest.mark.parametrize("background", [-1000, np.nan])
def test_a_stripped_scan_needs_no_mask(head, found, background):
    stripped = tissue_fractions(like(head, np.where(head.mask, head.volume.array, background)))
    assert stripped.mask_origin == "stripped"
    np.testing.assert_array_equal(stripped.mask, head.mask)
    assert rmse(stripped, stacked(found), head.mask).max() < 0.01


@pytest.mark.parametrize(
    "stored",
    [
        lambda values: values * 1e-6,
        lambda values: values - 500,
        lambda values: values + 32768,
        lambda values: np.rint(values / 16).astype(np.uint8),
    ],
    ids=["scaled", "negative", "offset", "25 grey levels"],
)
def test_the_scale_of_intensities_does_not_matter(head, found, stored):
    other = tissue_fractions(like(head, stored(head.volume.array.astype(float))), head.mask)
    assert rmse(other, stacked(found), head.mask).max() < 0.04


def test_voxels_without_a_value_take_their_neighbours_tissue(head):
    values = head.volume.array.astype(float)
    values[::7, ::7, ::7] = np.nan
    found = tissue_fractions(like(head, values), head.mask[..., None])
    assert rmse(found, head.fractions, head.mask).max() < 0.1


def test_low_contrast_in_a_mask_without_csf():
    head = simulated_head(seed=3, noise=0.02, levels=(0.5, 0.85, 1))
    tight = head.fractions[1:].sum(axis=0) > 0.7
    found = tissue_fractions(head.volume, tight)
    assert score(found.wm > 0.5, head.fractions[2] > 0.5).dice > 0.93
    assert np.mean(found.csf[tight] > 0.5) < 0.01
    assert found.histogram.peaks["csf"].deviation >= found.histogram.peaks["wm"].deviation


def test_air_in_a_loose_mask_is_not_taken_for_the_level_of_csf():
    head = simulated_head(noise=0.01, bias=0, levels=(0.55, 0.85, 1))
    loose = ndimage.binary_dilation(head.mask, iterations=2)
    peaks = tissue_fractions(head.volume, loose).histogram.peaks
    assert [peaks[tissue].mean for tissue in TISSUES] == pytest.approx([220, 340, 400], rel=0.04)


def test_a_lesion_is_left_out_and_counted_apart(head, found):
    lesion = ndimage.binary_erosion(head.fractions[2] > 0.9) & (np.arange(head.mask.shape[2]) < 30)
    sick = like(head, np.where(lesion, 220, head.volume.array))
    result = tissue_fractions(sick, head.mask, lesions=lesion)
    assert not stacked(result)[:, lesion].any()
    assert rmse(result, stacked(found), head.mask & ~lesion).max() < 0.03
    ml = result.volumes_ml
    assert ml["lesion"] == pytest.approx(lesion.sum() * 8 / 1000)
    assert ml["brain"] == pytest.approx(ml["csf"] + ml["gm"] + ml["wm"] + ml["lesion"])


def test_a_users_anthills_are_used(head, found):
    deepest = ndimage.distance_transform_cdt(head.fractions[2] == 1).argmax()
    anthill = tuple(map(int, np.unravel_index(deepest, head.mask.shape)))
    result = tissue_fractions(head.volume, head.mask, anthills={"wm": [anthill]})
    assert result.anthills["wm"] == (anthill,)
    assert rmse(result, stacked(found), head.mask).max() < 0.02


def test_an_anthill_in_the_wrong_tissue_is_refused(head, found):
    with pytest.raises(InputError, match="no pure CSF"):
        tissue_fractions(head.volume, head.mask, anthills={"csf": found.anthills["wm"][:1]})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mask": np.ones((3, 3, 3))}, "shape"),
        ({"anthills": {"bone": [(1, 1, 1)]}}, "by tissue"),
        ({"anthills": {"wm": [(1, 1)]}}, "3 numbers"),
        ({"anthills": {"wm": [(0, 0, 0)]}}, "outside the brain"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_arguments_get_a_message(head, options, message):
    with pytest.raises(InputError, match=message):
        tissue_fractions(head.volume, **{"mask": head.mask} | options)


@pytest.mark.parametrize(
    "levels",
    [(1, 0.4, 0.28), (0.15, 1, 0.75), (1, 0.92, 0.78)],
    ids=["T2", "FLAIR", "proton density"],
)
@pytest.mark.parametrize("form", ["head", "masked", "stripped"])
def test_other_contrasts_are_refused(levels, form):
    head = simulated_head(spacing=(3, 3, 3), levels=levels)
    volume = like(head, head.volume.array * head.mask) if form == "stripped" else head.volume
    with pytest.raises(InputError, match="not T1"):
        tissue_fractions(volume, head.mask if form == "masked" else None)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones((30, 30)), "3D"),
        (np.ones((30, 30, 30)), "no contrast"),
        (np.full((30, 30, 30), np.nan), "no contrast"),
        (np.random.default_rng(0).random((40, 40, 40)), "brain"),
    ],
)
def test_what_is_no_brain_is_refused(array, message):
    with pytest.raises(InputError, match=message):
        tissue_fractions(Volume(array))


@pytest.mark.parametrize("side", [0.002, 2000])
def test_a_spacing_in_another_unit_is_named_as_the_cause(head, side):
    with pytest.raises(InputError, match="spacing is in mm"):
        tissue_fractions(Volume(head.volume.array, (side,) * 3), head.mask)


def test_a_ct_is_refused(head):
    units = np.where(head.mask, np.tensordot([5, 40, 28], head.fractions, 1), -1000)
    with pytest.raises(InputError, match="not T1"):
        tissue_fractions(like(head, units), head.mask)


def test_brainweb_meets_its_targets_and_its_t2_is_refused(data_dir):
    t1, t2, *maps = (
        read_volume(data_dir / f"brain/brainweb/{name}_1mm.nii.gz")
        for name in ("t1", "t2", *(f"fuzzy_{tissue}" for tissue in TISSUES))
    )
    fractions = np.stack([each.array for each in maps]) / np.float32(255)
    mask = fractions.sum(axis=0) > 0.5
    assert (rmse(tissue_fractions(t1, mask), fractions, mask) < [0.075, 0.1, 0.078]).all()
    with pytest.raises(InputError, match="not T1"):
        tissue_fractions(t2, mask)


@pytest.mark.parametrize("tissue", [1, 2])
def test_a_probability_map_is_refused(head, tissue):
    with pytest.raises(InputError, match="probability map"):
        tissue_fractions(like(head, np.rint(255 * head.fractions[tissue])))


def test_a_map_of_labels_is_refused(head):
    with pytest.raises(InputError, match="labels"):
        tissue_fractions(like(head, (head.fractions.argmax(axis=0) + 1) * head.mask))


@pytest.mark.parametrize("levels", [(0.28, 0.7, 1), (0.5, 0.88, 1), (0.05, 0.5, 1)])
def test_a_scan_without_noise_is_no_probability_map(head, levels):
    check_intensities(np.tensordot(levels, head.fractions, 1)[head.mask])


def test_a_mask_of_the_whole_head_is_refused(head):
    with pytest.raises(InputError, match="more than any brain"):
        tissue_fractions(head.volume, np.ones_like(head.mask))


def test_soft_masks_are_cut_at_one_half(head):
    soft = ndimage.gaussian_filter(head.mask.astype(float), 1)
    np.testing.assert_array_equal(brain_mask(soft, head.volume), soft >= 0.5)
    np.testing.assert_array_equal(lesion_mask(0.7 * soft, head.volume), 0.7 * soft >= 0.5)


@pytest.mark.parametrize("white", [400, 1, 0.8])
def test_a_stripped_scan_serves_as_a_mask(head, white):
    stripped = np.where(head.mask, head.volume.array / 400 * white, np.nan)
    np.testing.assert_array_equal(brain_mask(stripped, head.volume), head.mask)


def test_a_blurred_probability_map_is_refused(head):
    blurred = ndimage.gaussian_filter(head.fractions[2], 1.5) + 1e-3
    with pytest.raises(InputError, match="probability map"):
        tissue_fractions(like(head, blurred), head.mask)
