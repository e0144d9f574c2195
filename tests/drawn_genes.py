"""Studies of drawn hippocampi, each with a chosen signal in each subfield."""

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

from swarmseg import Localization, LocateParameters, read_section
from swarmseg.atlas.packaged import load_atlas
from swarmseg.geometry import Box, resample_every
from swarmseg.sections.results import CentreLine, Fit, Status

DENTATE, CA1, EVEN = (0.2, 0.2, 0.2, 1), (1, 0.3, 0.2, 0.2), (1, 1, 1, 1)
_SUBFIELDS = "CA1sp", "CA2sp", "CA3sp", "DG-sg"


def add_gene(study, name, levels, *, um=8.0, gain=1.0, light=1.0, status=Status.FOUND, **options):
    """Files a bright-field image with its true lines. `gain` is the stain's, `light` the lamp's."""
    curves = load_atlas().plate(12).main_curves
    frame = Box.around(np.concatenate([curve.points for curve in curves])).grown(200)
    lines = [CentreLine(curve.layer, (curve.points - frame[:2]) / um) for curve in curves]
    shape = round(frame.height / um), round(frame.width / um)
    centres = np.moveaxis(np.indices(shape)[::-1], 0, -1) + 0.5
    signal = np.full(shape, 0.1)
    for curve, line in zip(curves, lines, strict=True):
        own = [levels[_SUBFIELDS.index(subfield)] for subfield in curve.subfields]
        dense = resample_every(np.column_stack([line.points, own]), 0.5)
        _, nearest = KDTree(dense[:, :2]).query(centres, distance_upper_bound=32 / um)
        signal += np.append(dense[:, 2], 0)[nearest]
    noise = np.random.default_rng(list(name.encode())).normal(size=shape)
    cells = ndimage.gaussian_filter(noise, 8 / um)
    density = 0.5 * gain * signal * (1 + 0.15 * cells / cells.std())
    path = study.folder.parent / name
    Image.fromarray((250 * light * 10**-density).round().astype(np.uint8)).save(path)
    kept = tuple(line for line in lines if line.layer in options.get("layers", ("SP", "SG")))
    fit = Fit(status, 0.9, Box(0, 0, *shape[::-1]), 12, kept, um)
    study.prepare()
    found = Localization(read_section(path).source, LocateParameters(), 0, "", (fit,))
    return study.store(found, b"", name)[0]
