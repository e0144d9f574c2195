import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from PIL import Image

from swarmseg.batch.attempts import CRASH
from swarmseg.batch.engine import map_job
from swarmseg.errors import InputError
from swarmseg.jobs import drain
from swarmseg.sections.parameters import LocateParameters
from swarmseg.study.batch import locate_all, locate_all_job

ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    """A real scheduler, and workers that nothing restarts."""

    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        contact = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", contact)
        while not (contact.exists() and contact.read_text().endswith("}")):
            assert self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(contact.read_text())["address"]

    def add_worker(self):
        return self._start("worker", self.address, "--nthreads", "1", "--no-nanny")

    def _start(self, role, *options):
        settings = {
            "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0",
            "DASK_TEMPORARY_DIRECTORY": str(self._folder),
            "OPENBLAS_NUM_THREADS": "1",
        }
        command = [sys.executable, "-m", "dask", role, *ON_LOOPBACK, *options]
        process = subprocess.Popen(command, env=os.environ | settings, stderr=subprocess.DEVNULL)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path, stack)


def test_a_cluster_that_loses_a_worker_gives_the_local_results(cluster, tmp_path, pytestconfig):
    workers = [cluster.add_worker() for _ in range(2)]
    (images := tmp_path / "images").mkdir()
    with Image.open(pytestconfig.rootpath / "sample_data" / "simulated_section.jpg") as image:
        for turn in range(4):
            image.rotate(turn).save(images / f"{turn}.jpg")
    local = locate_all(images, tmp_path / "local", plate=10, workers=1)

    parameters = LocateParameters(plate=10)
    job = locate_all_job(images, tmp_path / "cluster", parameters, scheduler=cluster.address)
    next(progress for progress in job if progress.stage.startswith("1 of 4"))
    next(job)
    workers[0].kill()
    assert str(drain(job)) == str(local) == "4 found"
    for file in (tmp_path / "local").glob("[!.]*"):
        assert file.read_bytes() == (tmp_path / "cluster" / file.name).read_bytes()


def test_a_batch_waits_for_workers_outlives_a_deadly_item_and_names_a_lost_scheduler(cluster):
    def work(item):
        yield from ()
        return os._exit(1) if item == "deadly" else item

    outcomes = {}
    job = map_job(work, ["deadly", "fine"], outcomes.__setitem__, scheduler=cluster.address)
    next(progress for progress in job if progress.stage.startswith("Waiting"))
    for _ in range(2):
        cluster.add_worker()
    drain(job)
    assert outcomes == {"deadly": CRASH, "fine": "fine"}

    job = map_job(work, ["fine"], print, scheduler=cluster.address)
    next(progress for progress in job if progress.stage.startswith(("Waiting", "0 of")))
    cluster.scheduler.kill()
    with pytest.raises(InputError, match="is gone"):
        drain(job)


def test_a_scheduler_that_cannot_be_used_is_named(monkeypatch):
    monkeypatch.setattr("swarmseg.batch.cluster.CONNECT_TIMEOUT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no dask scheduler answers at {address}"):
            drain(map_job(print, [1], print, scheduler=address))
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(InputError, match=r"\.\[cluster\]"):
            drain(map_job(print, [1], print, scheduler=address))
