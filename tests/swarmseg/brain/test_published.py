import numpy as np
import pytest

from swarmseg import tissue_fractions
from swarmseg.brain.published import coefficients, fit_hyperbola, hyperbola, white_share
from swarmseg.brain.simulated import simulated_head
from swarmseg.colony.scores import score
from swarmseg.colony.terrain import CEILING
from swarmseg.errors import InputError

RULES = ["gaussian", "linear"]


@pytest.mark.parametrize("rule", RULES)
def test_one_colony_finds_the_white_matter_of_another_simulation(rule):
    head = simulated_head(seed=5, noise=0.01, bias=0)
    found = tissue_fractions(head.volume, head.mask, method="published", rule=rule)
    white, is_saturated = head.fractions[2], found.pheromone["wm"] >= CEILING
    assert list(found.pheromone) == ["wm"]
    assert (found.wm[is_saturated] == 1).all()
    assert white[is_saturated].mean() > 0.9
    assert score(found.wm > 0.5, white > 0.5).dice > 0.8
    assert found.histogram.peaks["wm"].mean == pytest.approx(400, rel=0.02)
    np.testing.assert_allclose(found.csf + found.gm + found.wm, head.mask, atol=1e-5)


def test_the_gaussian_rule_never_takes_grey_matter_for_white(head, found):
    anthills = {"wm": found.anthills["gm"]}
    with pytest.raises(InputError, match="no pure white matter"):
        tissue_fractions(head.volume, head.mask, method="published", anthills=anthills)
    noisy = simulated_head(noise=0.12)
    most = (noisy.fractions[2] > 0.5) & (np.arange(noisy.mask.shape[2]) > 26)
    with pytest.raises(InputError, match="no peak for white matter"):
        tissue_fractions(noisy.volume, noisy.mask, method="published", lesions=most)


@pytest.mark.parametrize("rule", RULES)
def test_more_pheromone_means_more_white_matter(rule):
    shares = white_share(np.linspace(0, CEILING, 50), coefficients(rule))
    assert (shares[0], shares[-1]) == (0, 1)
    assert (np.diff(shares) >= 0).all()


def test_the_fit_recovers_a_hyperbola_and_ignores_saturated_and_unvisited_voxels():
    pheromone, true = np.linspace(0, CEILING, 200), (0.1, 4, 3.5)
    shares = hyperbola(pheromone, true)
    shares[[0, -1]] = 9
    assert fit_hyperbola(pheromone, shares) == pytest.approx(true, rel=1e-3)
