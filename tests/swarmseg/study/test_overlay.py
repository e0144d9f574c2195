import numpy as np

from swarmseg.images.section import Section
from swarmseg.study.overlay import draw_overlay


def test_the_lines_are_enlarged_and_lie_on_the_layer(write_image, result_of):
    section = write_image("a.png")
    zoomed = np.asarray(draw_overlay(result_of(section), section))[:540, 720:]
    sp = np.argwhere((zoomed == (0xE6, 0x9F, 0x00)).all(axis=-1))
    bar = np.argwhere((zoomed < 20).all(axis=-1))
    assert np.ptp(sp[:, 1]) > 500
    np.testing.assert_allclose(sp.mean(axis=0), bar.mean(axis=0), atol=1.5)
    assert (zoomed == (0x56, 0xB4, 0xE9)).all(axis=-1).sum() > 300


def test_a_blank_sliver_without_a_result_is_one_panel(result_of):
    section = Section(np.full((1, 5000), np.nan))
    nothing = result_of(section, result_of(section).fits[1:])
    assert draw_overlay(nothing, section).size == (720, 570)


def test_the_caption_draws_letters_beyond_ascii(write_image, result_of):
    sections = [write_image(f"{letter}.png") for letter in "üéµ"]
    captions = {draw_overlay(result_of(e), e).crop((0, 540, 720, 570)).tobytes() for e in sections}
    assert len(captions) == 3
