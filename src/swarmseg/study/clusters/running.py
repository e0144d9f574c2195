"""Cluster a study's genes, and write the table and the heat map."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from swarmseg.errors import InputError
from swarmseg.jobs import Job, Progress, drain, within
from swarmseg.study.clusters.genes import Gathered, gather_genes
from swarmseg.study.clusters.parameters import ClusterParameters
from swarmseg.study.clusters.patterns import NEEDED
from swarmseg.study.clusters.tree import Neighbour, Tree, grow_tree
from swarmseg.study.clusters.writing import TABLE, write_clusters
from swarmseg.study.folder import Study
from swarmseg.study.measurements.running import Measured, measure_job
from swarmseg.study.measurements.table import Measurements, read_measurements_job
from swarmseg.study.names import HEAT_MAP

_FEWEST = 3
"""Two genes give the same tree whatever they look like."""


@dataclass(frozen=True, eq=False)
class Clustering:
    tree: Tree
    left_out: Counter[str]
    """How many sections count in no pattern, for each reason."""
    incomplete: list[str]
    """The images of those among them that lack a subfield."""
    measured: Measured
    """What had to be measured first, and what could not be."""
    table: Path
    heat_map: Path

    @property
    def clusters(self) -> dict[str, int]:
        """Each gene's cluster, in the order of the heat map."""
        tree = self.tree
        return {tree.genes[index].name: int(tree.clusters[index]) for index in tree.order}

    def similar_to(self, name: str) -> list[Neighbour]:
        """All the other genes, the nearest first."""
        return self.tree.similar_to(name)

    def __str__(self) -> str:
        count = self.tree.clusters.max()
        said = f"{len(self.tree.genes)} genes or images in {count} cluster{'s' * int(count > 1)}"
        return said + _in_words(self.left_out)


def cluster(
    folder: str | os.PathLike[str],
    parameters: ClusterParameters | None = None,
    *,
    sheet: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    **options: Any,
) -> Clustering:
    """Group a study's genes by their patterns, and write clusters.csv and clusters.png.

    Parameters
    ----------
    folder
        The study. What is new or stale is measured first.
    parameters, **options
        Each option replaces one field of `ClusterParameters`.
    sheet, workers
        As for `measure`. An image whose gene is not known stands for itself.
    """
    parameters = (parameters or ClusterParameters()).changed(**options)
    return drain(cluster_job(folder, parameters, sheet=sheet, workers=workers))


def cluster_job(
    folder: str | os.PathLike[str],
    parameters: ClusterParameters,
    *,
    sheet: str | os.PathLike[str] | None = None,
    workers: int | None = None,
) -> Job[Clustering]:
    """`cluster` as a job."""
    study = Study(folder)
    measured = yield from within(0, 0.85, measure_job(folder, sheet=sheet, workers=workers))
    measurements = yield from within(0.85, 0.9, read_measurements_job(study))
    gathered = gather_genes(measurements.sections, parameters.channel)
    left_out = _left_out(measurements, gathered)
    if len(gathered.genes) < _FEWEST:
        failures = [f". {name}: {cause}" for name, cause in measured.failed.items()]
        raise InputError(
            f"clustering needs at least {_FEWEST} genes or images, and this study has "
            f"{len(gathered.genes)}{_in_words(left_out)}{''.join(failures[:1])}"
        )
    tree = yield from within(0.9, 0.95, grow_tree(gathered.genes, parameters))
    yield Progress("Drawing the heat map", 0.95)
    measured.notes += write_clusters(study, tree)
    table, heat_map = study.folder / TABLE, study.folder / HEAT_MAP
    return Clustering(tree, left_out, gathered.incomplete, measured, table, heat_map)


def _left_out(measurements: Measurements, gathered: Gathered) -> Counter[str]:
    counts = Counter({str(reason): count for reason, count in measurements.left_out.items()})
    counts[f"without {NEEDED}"] = len(gathered.incomplete)
    counts["without that channel"] = len(gathered.without_channel)
    return +counts


def _in_words(left_out: Counter[str]) -> str:
    counts = "; ".join(f"{count} {reason}" for reason, count in left_out.items())
    return f". Sections left out: {counts}" if counts else ""
