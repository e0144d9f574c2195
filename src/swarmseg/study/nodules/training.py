"""Train the nodule classifier on the user's own annotated scans."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from swarmseg.atomic import drafting
from swarmseg.batch.attempts import Failure
from swarmseg.batch.engine import map_job
from swarmseg.errors import InputError
from swarmseg.extras import require
from swarmseg.images.volume_reading import read_volume
from swarmseg.jobs import Job, Progress, within
from swarmseg.lung.training import Examples, examples_job, fit_job
from swarmseg.study.anthills import voxel_at
from swarmseg.study.nodules.annotations import Annotations, Truth, other_names
from swarmseg.study.scans.batch import Order
from swarmseg.study.scans.finding import absolute
from swarmseg.study.scans.products import NODULES


@dataclass(frozen=True)
class Training:
    scans: int
    failed: int
    nodules: int
    learned: int
    """The nodules on which there was a candidate."""


def train_job(
    order: Order, annotations: Annotations, seed: int, tell: Callable[[str], object]
) -> Job[Training]:
    """Write the weights to `order.out`. `tell` hears of each scan that is left out, and why."""
    out = absolute(order.out)
    require("sklearn", "train", "training")
    if out.suffix.lower() != ".npz":
        raise InputError(f"{out.name}: the name of the weights must end in .npz")
    if out.exists() and not order.leave.overwrite:
        raise InputError(f"{out} exists; choose another name or give --overwrite")
    yield Progress("Looking for scans", 0.0)
    scans = {name: path for path, name in order.scans().items()}
    truths, remarks = annotations.match({name: other_names(path) for name, path in scans.items()})
    for remark in remarks:
        tell(remark)
    examples: dict[str, Examples] = {}

    def receive(item: tuple[str, Path, Truth], outcome: Examples | Failure) -> None:
        if isinstance(outcome, Failure):
            tell(f"{item[0]} is left out: {outcome.cause}")
        else:
            examples[item[0]] = outcome

    with drafting(out) as draft:  # First, so that an unwritable folder costs no hour.
        items = [(name, path, truths[name]) for name, path in scans.items()]
        crew = order.crew(NODULES)
        yield from within(0, 0.8, map_job(partial(_examples, seed), items, receive, **crew))
        if not examples:
            raise InputError("no scan could be used")
        ordered = [examples[name] for name in sorted(examples)]
        (yield from within(0.8, 1, fit_job(ordered, seed=seed))).save(draft)
    return Training(
        len(examples),
        len(scans) - len(examples),
        sum(mark.counts for each in ordered for mark in each.marks),
        sum(int(np.count_nonzero(each.is_nodule)) for each in ordered),
    )


def _examples(seed: int, item: tuple[str, Path, Truth]) -> Job[Examples]:
    _, path, truth = item
    volume = read_volume(path)
    for mark in truth.marks:
        if mark.counts:  # In other coordinates, its nodule would be learned as a false one.
            voxel_at((mark.x_mm, mark.y_mm, mark.z_mm), volume)
    return (yield from examples_job(volume, truth.marks, seed=seed, is_complete=truth.is_complete))
