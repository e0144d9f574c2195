"""Find anatomy with swarms: the headless core of napari-swarmseg."""

import lazy_loader

from swarmseg.kernel_cache import provide_kernel_cache

provide_kernel_cache()

# Names load on first use, so that `swarmseg --help` does not wait for numba and SciPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
