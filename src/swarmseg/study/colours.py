"""The colours of the cell layers, the same in the viewer, in overlays and in QuPath."""

LAYER_COLOURS = {"SP": "#E69F00", "SG": "#56B4E9"}
"""Okabe and Ito's orange and sky blue, which stay apart with every kind of colour vision."""
SUBFIELD_COLOURS = {"CA1sp": "#D55E00", "CA2sp": "#F0E442", "CA3sp": "#009E73", "DG-sg": "#0072B2"}
