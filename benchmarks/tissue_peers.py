"""N4 followed by ANTs Atropos or by dipy's hidden Markov field. Posteriors stand for fractions."""

import os
import time

import numpy as np

os.environ.setdefault("ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS", "1")


def peer_fractions(volume, mask, names, cache=None):
    """For each peer, the fractions (3, n) of the mask's voxels, and the CPU seconds with N4's.

    `cache` is a path without a suffix. What is stored under it is not worked out again.
    """
    corrected = None
    for name in names:
        path = cache and cache.with_name(f"{cache.name} {name}.npz")
        if path and path.exists():
            with np.load(path) as stored:
                yield name, stored["fractions"], float(stored["seconds"])
            continue
        if corrected is None:
            corrected, region, n4_seconds = _n4(volume, mask)
        start = time.process_time()
        fractions = PEERS[name](corrected, region)[:, mask].astype(np.float32)
        seconds = n4_seconds + time.process_time() - start
        if path:
            np.savez(path, fractions=fractions, seconds=seconds)
        yield name, fractions, seconds


def _n4(volume, mask):
    import ants

    image, region = (
        ants.from_numpy(np.asarray(each, np.float32), spacing=volume.spacing)
        for each in (volume.array, mask)
    )
    start = time.process_time()
    return ants.n4_bias_field_correction(image, region), region, time.process_time() - start


def _atropos(image, region):
    import ants

    found = ants.atropos(a=image, x=region, i="kmeans[3]", m="[0.2,1x1x1]", c="[5,0]")
    return np.stack([each.numpy() for each in found["probabilityimages"]])


def _dipy(image, region):
    from dipy.segment.tissue import TissueClassifierHMRF

    classifier = TissueClassifierHMRF(verbose=False)
    *_, posteriors = classifier.classify(image.numpy() * region.numpy(), 3, 0.1, max_iter=10)
    return np.moveaxis(posteriors, -1, 0)


PEERS = {"N4 + Atropos": _atropos, "N4 + dipy": _dipy}
