import numpy as np
import pytest

from swarmseg.sections.published.confidence import confidence_in, status_of
from swarmseg.sections.published.energy import Energy
from swarmseg.sections.published.parameters import PublishedParameters
from swarmseg.sections.published.templates import Template, to_chain


def confidence_on(bright_rows, length=300, layers=("SP",)):
    """Straight models along row 20, whose outer sets are 9 pixels above."""
    image = np.zeros((40, 400), np.float32)
    image[bright_rows] = 1
    chain = to_chain(np.array([[10.5, 20.5], [10.5 + length, 20.5]]))
    above = np.tile([9, -np.pi / 2], (2, 1))
    templates = [Template(layer, "dorsal", chain, above, chain, chain) for layer in layers]
    energies = [Energy(template, image, PublishedParameters()) for template in templates]
    return confidence_in(energies, [chain] * len(layers))


def test_a_long_model_on_a_thin_layer_is_trusted():
    assert confidence_on(np.s_[18:23]) == pytest.approx(1)


def test_a_short_model_is_trusted_less():
    assert confidence_on(np.s_[18:23], length=100) == pytest.approx(1 / 3)


def test_the_edge_of_a_broad_band_may_be_sg_but_not_sp():
    assert confidence_on(np.s_[18:], layers=["SG"]) == pytest.approx(1)
    assert confidence_on(np.s_[18:], layers=["SP", "SG"]) == 0


def test_a_model_beside_a_layer_has_no_confidence():
    assert confidence_on(np.s_[9:14]) == 0


def test_the_status_follows_the_confidence():
    assert list(map(status_of, [0.1, 0.5, 0.9])) == ["not_found", "uncertain", "found"]
