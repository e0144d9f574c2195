import pytest

from swarmseg import tissue_fractions
from swarmseg.brain.simulated import simulated_head


@pytest.fixture(scope="session")
def head():
    return simulated_head()


@pytest.fixture(scope="session")
def found(head):
    return tissue_fractions(head.volume, head.mask)
