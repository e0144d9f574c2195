import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.atlas.files import read_atlas, write_atlas
from swarmseg.atlas.plates import Atlas, Curve, Plate


@given(st.lists(st.sampled_from(["CA1sp", "CA2sp", "CA3sp"]), min_size=2), st.integers(0, 99))
def test_an_atlas_comes_back_to_the_nearest_micrometre(tmp_path_factory, subfields, seed):
    points = np.random.default_rng(seed).uniform(-9000, 9000, (len(subfields), 2))
    curve = Curve("SP", "ventral", points, abs(points[:, 0]) / 100, tuple(subfields))
    plates = Plate(3, (points, -points), (curve,)), Plate(7, (points,), ())
    path = tmp_path_factory.mktemp("atlas") / "atlas.json"
    write_atlas(Atlas("Größe", "coronal", plates), path, "A credit")

    atlas = read_atlas(path)
    assert (atlas.name, atlas.plane) == ("Größe", "coronal")
    assert atlas.plate(7).curves == ()
    (read,) = atlas.plate(3).curves
    assert (read.layer, read.part, read.subfields) == ("SP", "ventral", curve.subfields)
    np.testing.assert_allclose(read.points, points, atol=0.5)
    np.testing.assert_allclose(read.half_widths, curve.half_widths, atol=0.5)
    np.testing.assert_allclose(atlas.plate(3).outline, [points, -points], atol=0.5)
    record = json.loads(path.read_bytes())
    assert (record["format_version"], record["credit"]) == (1, "A credit")
