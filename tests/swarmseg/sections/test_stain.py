import numpy as np

from swarmseg import Section
from swarmseg.sections.stain import stain_channels


def test_an_empty_channel_is_passed_over_even_if_it_is_named_as_nuclear():
    ramp = np.tile(np.arange(90, dtype=np.uint16), (70, 1))
    section = Section(np.stack([0 * ramp, ramp]), channels=["DAPI", "GFP"])
    assert stain_channels(section, None) == [1]
    assert stain_channels(section, "dapi") == [0]
