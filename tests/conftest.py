import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data. Tests that need it skip without it."""
    if not os.environ.get("SWARMSEG_DATA"):
        pytest.skip("SWARMSEG_DATA is not set")
    return Path(os.environ["SWARMSEG_DATA"])
