import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Windows on one screen would steal each other's focus, so one process runs all docks' tests.

    The others go by file, which shares each file's fixtures.
    """
    for item in items:
        is_dock = "napari_swarmseg" in item.path.relative_to(Path(__file__).parent).parts
        item.add_marker(pytest.mark.xdist_group("docks" if is_dock else str(item.path)))


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data. Tests that need it skip without it."""
    if not os.environ.get("SWARMSEG_DATA"):
        pytest.skip("SWARMSEG_DATA is not set")
    return Path(os.environ["SWARMSEG_DATA"])
