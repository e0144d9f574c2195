"""The colours of the cell layers, the same in the viewer, in overlays and in QuPath."""

import colorsys
import zlib

LAYER_COLOURS = {"SP": "#E69F00", "SG": "#56B4E9"}
"""Okabe and Ito's orange and sky blue, which stay apart with every kind of colour vision."""
SUBFIELD_COLOURS = {"CA1sp": "#D55E00", "CA2sp": "#F0E442", "CA3sp": "#009E73", "DG-sg": "#0072B2"}


def colour_of(name: str) -> str:
    """A curve that a user has named gets a bright colour that follows from its name."""
    hue = zlib.crc32(name.encode(errors="replace")) % 360 / 360
    own = bytes(round(255 * share) for share in colorsys.hsv_to_rgb(hue, 0.8, 0.95))
    return (LAYER_COLOURS | SUBFIELD_COLOURS).get(name, f"#{own.hex()}")
