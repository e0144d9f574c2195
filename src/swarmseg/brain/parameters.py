"""The parameters of `tissue_fractions`."""

from typing import Literal

from swarmseg.parameters import Parameters, parameter

TISSUES = ("csf", "gm", "wm")
"""From dark to bright. A tissue's label is its place here, counted from 1."""
TISSUE_NAMES = {"csf": "CSF", "gm": "grey matter", "wm": "white matter"}


class TissueParameters(Parameters):
    method: Literal["default", "published"] = parameter(
        "default",
        "Method",
        "default: colonies find each tissue's pure core, and the other voxels are unmixed. "
        "published: the white-matter colony of Fiorina et al. 2011, which is far less accurate.",
    )
    rule: Literal["gaussian", "linear"] = parameter(
        "gaussian",
        "Deposition rule",
        "For the published method: ants mark what is as bright as the histogram's white-matter "
        "peak (gaussian), or what is bright (linear).",
    )
    correct_bias: bool = parameter(
        True,
        "Correct bias",
        "For the default method: even out the scanner's slow changes of brightness.",
    )
    smoothing: float = parameter(
        1.0,
        "Smoothing",
        "For the default method: 1 suits the noise that is measured in the scan, and 0 is none.",
        ge=0,
        le=5,
    )
