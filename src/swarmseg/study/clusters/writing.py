"""clusters.csv and clusters.png."""

from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.images.source import file_digest
from swarmseg.study.clusters.heat_map import heat_map_png
from swarmseg.study.clusters.patterns import FEATURES
from swarmseg.study.clusters.tree import Tree
from swarmseg.study.files import reading_json, set_aside, write_json
from swarmseg.study.folder import Study
from swarmseg.study.measurements.settings import read_settings
from swarmseg.study.measurements.stored import rounded
from swarmseg.study.names import HEAT_MAP
from swarmseg.tables import write_table

TABLE = "clusters.csv"


def write_clusters(study: Study, tree: Tree) -> list[str]:
    """A file in their place that is not as swarmseg left it is kept. The notes say where."""
    table, heat_map, sheet = (
        study.folder / TABLE,
        study.folder / HEAT_MAP,
        read_settings(study).sheet,
    )
    if sheet and table.exists() and table.samefile(sheet):
        raise InputError(f"{sheet}: clustering writes a table of that name; rename yours")
    picture, record = heat_map_png(tree), study.measuring_file("clusters")
    rows = [
        (gene.name, tree.clusters[index], len(gene.sections), *map(rounded, gene.pattern))
        for index in tree.order
        for gene in [tree.genes[index]]
    ]
    with study.lock:
        with reading_json(record) as saved:
            ours = list(saved.get("digests", []))
        present = [path for path in (table, heat_map) if path.exists()]
        notes = [set_aside(path) for path in present if file_digest(path) not in ours]
        write_table(table, ("name", "cluster", "sections", *FEATURES), rows)
        write_atomically(heat_map, picture)
        write_json(record, {"digests": [file_digest(table), file_digest(heat_map)]})
    return notes
