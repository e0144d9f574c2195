"""numba keeps compiled kernels beside their source, or else in the user's cache folder.

With neither to write to, as in a read-only container, it would refuse to define them.
"""

import os
import stat
import sys
import tempfile
from pathlib import Path


def provide_kernel_cache() -> None:
    """Give numba, here and in worker processes, a temporary folder if it has no other."""
    if os.environ.get("NUMBA_CACHE_DIR") or _can_write(Path(__file__).parent):
        return
    from platformdirs import user_cache_path

    if not _can_write(user_cache_path("numba", appauthor=False)):
        os.environ["NUMBA_CACHE_DIR"] = str(_private_folder())
        if numba := sys.modules.get("numba"):
            numba.config.reload_config()


def _can_write(folder: Path) -> bool:
    """Into it, or into the nearest one above it that exists."""
    return os.access(next(filter(os.path.exists, [folder, *folder.parents])), os.W_OK)


def _private_folder() -> Path:
    """The same for each run, unless someone else could have put code into it."""
    folder = Path(tempfile.gettempdir(), f"swarmseg-kernels-{os.getuid()}")
    if not os.path.lexists(folder):
        folder.mkdir(0o700, exist_ok=True)
    status = folder.lstat()
    is_private = status.st_uid == os.getuid() and not status.st_mode & 0o077
    if is_private and stat.S_ISDIR(status.st_mode):
        return folder
    return Path(tempfile.mkdtemp(prefix="swarmseg-kernels-"))
