"""Hierarchical clustering of patterns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.cluster import hierarchy

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.jobs import Job, Progress
from swarmseg.study.clusters.parameters import ClusterParameters
from swarmseg.study.clusters.patterns import distances


class Gene(NamedTuple):
    """What is clustered: a gene, or an image whose gene is not known."""

    name: str
    pattern: Array
    sections: tuple[tuple[str, int], ...]
    """Those that the pattern is the mean of: each one's image and number."""


class Neighbour(NamedTuple):
    name: str
    distance: float
    cluster: int


@dataclass(frozen=True, eq=False)
class Tree:
    genes: tuple[Gene, ...]
    linkage: Array
    """SciPy's, by average distance."""
    order: Array
    """The indices of the genes, from the top of the heat map."""
    clusters: Array
    """Each gene's cluster, counted from 1 in that order."""

    @property
    def patterns(self) -> Array:
        return np.array([gene.pattern for gene in self.genes])

    def similar_to(self, name: str) -> list[Neighbour]:
        """All the others, the nearest first. `name` is a gene's, or that of one of its images."""
        index = self._index(name.strip())
        apart = distances(self.genes[index].pattern, self.patterns)
        return [
            Neighbour(self.genes[other].name, float(apart[other]), int(self.clusters[other]))
            for other in np.argsort(apart, kind="stable")
            if other != index
        ]

    def _index(self, name: str) -> int:
        names = [gene.name for gene in self.genes]
        if name in names:
            return names.index(name)
        known_as = [
            {each.casefold() for each in (gene.name, *(image for image, _ in gene.sections))}
            for gene in self.genes
        ]
        wanted = name.casefold()
        found = [index for index, own in enumerate(known_as) if wanted in own]
        if len(found) == 1:
            return found[0]
        near = found or [at for at, own in enumerate(known_as) if any(wanted in n for n in own)]
        hint = f"; did you mean {' or '.join(names[at] for at in near[:5])}?" if near else ""
        raise InputError(f"{name!r} is not one of the clustered genes or images{hint}")


def grow_tree(genes: tuple[Gene, ...], parameters: ClusterParameters) -> Job[Tree]:
    """Of at least two genes."""
    if parameters.clusters and parameters.clusters > len(genes):
        raise InputError(f"{len(genes)} genes or images cannot form {parameters.clusters} clusters")
    patterns, rows = np.array([gene.pattern for gene in genes]), []
    for index, pattern in enumerate(patterns):
        yield Progress("Comparing the patterns", index / len(genes))
        rows.append(distances(pattern, patterns[index + 1 :]))
    linkage = hierarchy.linkage(np.concatenate(rows), "average")
    if parameters.clusters:
        labels = hierarchy.fcluster(linkage, parameters.clusters, "maxclust")
    else:
        labels = hierarchy.fcluster(linkage, parameters.distance, "distance")
    order = hierarchy.leaves_list(linkage)
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels[order]), 1)}
    return Tree(genes, linkage, order, np.array([numbers[label] for label in labels]))
