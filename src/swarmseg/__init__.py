"""Find anatomy with swarms: the headless core of napari-swarmseg."""

import lazy_loader

# Names load on first use, so that `swarmseg --help` does not wait for numba and SciPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
