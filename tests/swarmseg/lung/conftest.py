import pytest

from swarmseg import find_nodules
from swarmseg.lung.simulated import simulated_chest


@pytest.fixture(scope="session")
def chest_and_marks():
    return simulated_chest()


@pytest.fixture(scope="session")
def detection(chest_and_marks):
    return find_nodules(chest_and_marks[0])
