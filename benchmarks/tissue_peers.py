"""N4 followed by ANTs Atropos or by dipy's hidden Markov field. Posteriors stand for fractions.

They run in a process of their own, so that it can be another Python's: antspyx has no build for
the latest one. This file therefore imports nothing of the project's.
"""

import hashlib
import os
import subprocess
import sys
import time

import numpy as np


def peer_fractions(name, volume, mask, python, folder):
    """The fractions (3, n) of the mask's voxels, and the CPU seconds with N4's.

    What `folder` holds for this peer and these voxels is not worked out again.
    """
    image = np.ascontiguousarray(volume.array, np.float32)
    digest = hashlib.sha256(image.tobytes() + mask.tobytes()).hexdigest()[:16]
    path, scan = folder / f"{name} {digest}.npz", folder / "scan.npz"
    if not path.exists():
        np.savez(scan, image=image, mask=mask, spacing=volume.spacing)
        one_thread = {"ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": "1", "OMP_NUM_THREADS": "1"}
        subprocess.run(
            [python, __file__, name, scan, path], env=os.environ | one_thread, check=True
        )
    with np.load(path) as stored:
        return stored["fractions"], float(stored["seconds"])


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


def _run(name, scan, path):
    import ants

    with np.load(scan) as stored:
        mask, spacing = stored["mask"], stored["spacing"].tolist()
        image, region = (
            ants.from_numpy(each.astype(np.float32), spacing=spacing)
            for each in (stored["image"], mask)
        )
    start = time.process_time()
    fractions = PEERS[name](ants.n4_bias_field_correction(image, region), region)
    seconds = time.process_time() - start
    np.savez(path, fractions=fractions[:, mask].astype(np.float32), seconds=seconds)


if __name__ == "__main__":
    _run(*sys.argv[1:])
