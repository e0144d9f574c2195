from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.jobs import drain
from swarmseg.study.clusters.genes import gather_genes
from swarmseg.study.clusters.heat_map import heat_map_png
from swarmseg.study.clusters.parameters import ClusterParameters
from swarmseg.study.clusters.patterns import SUBFIELDS, distances, pattern_of
from swarmseg.study.clusters.tree import Gene, grow_tree
from swarmseg.study.measurements.sheet import Facts


def rows(signals, gain=1.0, skewness=0.0, channel="grey", unit="OD"):
    return [
        {
            **{"part": "dorsal", "subfield": subfield, "region": region, "area_px2": 10},
            **{"channel": channel, "signal_unit": unit, "mean": gain * signal},
            **{"mean_above_neuropil": gain * signal, "sd": gain / 50, "texture_sd": gain / 50},
            **{"texture_skewness": skewness, "glcm_correlation": 0.3},
        }
        for subfield, signal in zip(SUBFIELDS, signals, strict=True)
        if signal is not None
        for region in ("layer", "inner neuropil")
    ]


@given(st.lists(st.floats(-1, 1), min_size=4, max_size=4), st.floats(0.01, 1e4))
def test_a_pattern_is_bounded_and_knows_nothing_of_gain(signals, gain):
    pattern = pattern_of(rows(signals))
    assert pattern_of(rows(signals, gain)) == pytest.approx(pattern, abs=1e-9)
    assert abs(pattern).max() <= 2


def test_noise_is_not_blown_up_into_a_pattern():
    assert abs(pattern_of(rows([0.004, 0, -0.002, 0.001]))[:4]).max() <= 0.1


def test_a_missing_field_is_not_taken_for_a_blank_one():
    whole, partial, blank = (pattern_of(rows([1, ca2, 1, 1])) for ca2 in (1, None, 0))
    assert distances(whole, np.array([partial, blank])) == pytest.approx([0, 0.354], abs=0.001)
    assert pattern_of(rows([1, None, None, 1])) is None


def test_texture_tells_scattered_cells_from_an_even_stain():
    even, scattered = (pattern_of(rows([1] * 4, skewness=each)) for each in (-1, 4))
    assert distances(even, scattered[None]) > ClusterParameters().distance


@pytest.mark.parametrize(
    ("unit", "gains", "wanted", "names"),
    [
        ("OD", (1, 2, 3), None, ["a"]),
        ("intensity", (1, 1, 1), None, ["a"]),
        ("intensity", (0, 2, 3), None, ["a (blue)", "a (green)"]),
        ("intensity", (0, 2, 3), "Green", ["a"]),
    ],
)
def test_fluorescent_channels_are_stains_of_their_own(unit, gains, wanted, names):
    channels = zip(("grey", "red", "green", "blue"), (1, *gains), strict=True)
    readings = [row for name, gain in channels for row in rows([1] * 4, gain, 0, name, unit)]
    entry, stored = SimpleNamespace(name="a", place=("a", 1)), SimpleNamespace(readings=readings)
    genes = gather_genes([(entry, Facts(), None, None, stored)], wanted).genes
    assert [gene.name for gene in genes] == names


def test_a_deep_tree_of_like_patterns_is_drawn():
    genes = tuple(Gene(str(number), np.zeros(16), ()) for number in range(1200))
    tree = drain(grow_tree(genes, ClusterParameters()))
    assert set(tree.clusters) == {1}
    assert heat_map_png(tree).startswith(b"\x89PNG")
