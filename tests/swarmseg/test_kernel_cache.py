import os
import sys
import tempfile
from pathlib import Path

import pytest

from swarmseg import kernel_cache

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="its users always have a cache")


@pytest.fixture
def provided(monkeypatch, tmp_path):
    """The folder that numba is given, if `is_writable` says where it may write by itself."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.delitem(sys.modules, "numba", raising=False)

    def provide(is_writable, **environment):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", {"HOME": str(tmp_path), **environment})
            patch.setattr(os, "access", lambda folder, mode: is_writable(folder))
            kernel_cache.provide_kernel_cache()
            return os.environ.get("NUMBA_CACHE_DIR")

    return provide


def test_numba_is_left_alone_if_it_has_a_place(provided, tmp_path):
    assert provided(lambda folder: folder.name == "swarmseg") is None
    assert provided(lambda folder: folder == tmp_path) is None
    assert provided(lambda folder: False, NUMBA_CACHE_DIR="mine") == "mine"


def test_without_one_each_run_gets_the_same_private_folder(provided):
    folder = provided(lambda folder: False)
    assert folder == provided(lambda folder: False)
    assert Path(folder).stat().st_mode & 0o777 == 0o700


def test_a_folder_that_others_may_write_to_is_not_used(provided):
    folder = provided(lambda folder: False)
    Path(folder).chmod(0o777)
    assert provided(lambda folder: False) != folder
