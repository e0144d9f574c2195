"""The colours of the cell layers, the same in the viewer, in overlays and in QuPath."""

LAYER_COLOURS = {"SP": "#E69F00", "SG": "#56B4E9"}
"""Okabe and Ito's orange and sky blue, which stay apart with every kind of colour vision."""
