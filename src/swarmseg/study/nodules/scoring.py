"""A FROC curve of a results folder, as a table and as the paper's figure 5."""

from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.images.source import file_digest
from swarmseg.lung.froc import RATES, Froc, ScoredScan, froc
from swarmseg.study.files import reading_json, set_aside, write_json
from swarmseg.study.nodules.annotations import Annotations, other_names
from swarmseg.study.nodules.review import findings_of, finished_record
from swarmseg.study.scans.folder import results_in
from swarmseg.study.scans.identity import recall
from swarmseg.study.scans.overview import Overview
from swarmseg.study.scans.products import NODULES
from swarmseg.tables import write_table

FILES = TABLE, PICTURE = "froc.csv", "froc.png"


def score(root: Path, annotations: Annotations) -> tuple[Froc, list[str]]:
    """Of the automatic findings, whatever graders have said. Also returns remarks."""
    folders, failed = results_in(root, NODULES), Overview(root, NODULES).failures()
    paths = {name: recall(finished_record(folder).scan) for name, folder in folders.items()}
    names = {name: other_names(path) for name, path in paths.items()}
    truths, remarks = annotations.match(dict.fromkeys(failed, ()) | names)
    scans = []
    for name, truth in truths.items():
        found = findings_of(folders[name]) if name in folders else []
        centres = np.reshape([each.centre for each in found], (-1, 3))
        is_complete = truth.is_complete and name in folders
        scans.append(
            ScoredScan(centres, [each.probability for each in found], truth.marks, is_complete)
        )
    if missing := failed.keys() - folders.keys():
        remarks.append(f"Failed, so their nodules count as missed: {', '.join(sorted(missing))}")
    curve = froc(scans)
    if not len(curve.nodules):
        raise InputError("the annotations have no nodule to be found in these scans")
    if not curve.scans:
        raise InputError("no scan has all its nodules annotated, so false ones cannot be counted")
    return curve, remarks


def write_froc(curve: Froc, folder: Path) -> list[str]:
    """Tells of files that were not ours, and made way."""
    record, paths = folder / "froc.swarmseg.json", [folder / name for name in FILES]
    with reading_json(record) as content:
        ours = content.get("files", [])
    notes = [set_aside(path) for path in paths if path.is_file() and file_digest(path) not in ours]
    columns = "threshold", "false_positives_per_scan", "sensitivity"
    write_table(folder / TABLE, columns, np.column_stack(curve.curve()).tolist())
    write_atomically(folder / PICTURE, _picture(curve))
    summary = {
        "nodules": len(curve.nodules),
        "scans": curve.scans,
        "found_at": {rate: curve.found_at(rate) for rate in RATES},
        "cpm": curve.cpm,
    }
    write_json(record, summary | {"files": list(map(file_digest, paths))})
    return notes


def _picture(curve: Froc) -> bytes:
    _, rates, sensitivities = curve.curve()
    right = max(10.0, min(rates.max(initial=0), 30))
    figure = Figure((6, 4.2), dpi=120, layout="constrained")
    axes = figure.subplots()
    levels = 100 * np.r_[0, sensitivities, sensitivities.max(initial=0)]
    axes.step(np.r_[0, rates, max(right, rates.max(initial=0))], levels, where="post", c="#0072B2")
    axes.plot(RATES, [100 * curve.sensitivity_at(rate) for rate in RATES], "o", c="#D55E00", ms=4)
    axes.set(
        xlim=(-0.1, right),
        ylim=(0, 102),
        xlabel="False positives a scan",
        ylabel="Sensitivity (%)",
        title=f"FROC of {len(curve.nodules)} nodules: CPM {curve.cpm:.2f}",
    )
    axes.grid(alpha=0.3)
    file = BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()
