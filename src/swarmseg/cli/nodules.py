"""`swarmseg nodules`, `froc` and `train-nodules`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from swarmseg.cli.options import parameters_from, with_options_of
from swarmseg.cli.scan_options import Out, Overwrite, Scans, Scheduler, Seed, Workers
from swarmseg.lung.parameters import NoduleParameters


def _table(help: str) -> Any:
    return typer.Option(metavar="CSV", readable=False, help=help)


Nodules = Annotated[
    Path, _table("Known nodules, as in LUNA16: seriesuid, coordX, coordY, coordZ, diameter_mm.")
]
Excluded = Annotated[Path | None, _table("Marks that count neither way, in the same form.")]
Cases = Annotated[
    Path | None, _table("Which scans are fully annotated: seriesuid, all_nodules_annotated.")
]


@with_options_of(NoduleParameters)
def nodules(
    inputs: Scans,
    out: Out,
    seed: Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    replace_reviewed: Annotated[
        bool, typer.Option("--replace-reviewed", help="Replace reviewed results too.")
    ] = False,
    **options: Any,
) -> None:
    """Writes nodules.csv, lungs.nii.gz, vessels.nii.gz and nodules.nii.gz for each scan.

    Run again, it skips what is done.
    """
    parameters = parameters_from(NoduleParameters, options)

    from swarmseg.cli.scan_run import follow_scans
    from swarmseg.study.nodules.running import nodules_job
    from swarmseg.study.scans.batch import Order
    from swarmseg.study.scans.folder import Leave
    from swarmseg.study.scans.products import NODULES

    order = Order(inputs, out, workers, scheduler, Leave(overwrite, replace_reviewed))
    raise typer.Exit(
        follow_scans(NODULES, lambda tell: nodules_job(order, parameters, seed, tell), _told, out)
    )


def froc(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of swarmseg nodules.")],
    annotations: Nodules,
    excluded: Excluded = None,
    cases: Cases = None,
) -> None:
    """Writes froc.csv and froc.png into DIR."""
    from swarmseg.cli.terminal import ending_on_errors, say
    from swarmseg.lung.froc import RATES
    from swarmseg.study.nodules.annotations import Annotations
    from swarmseg.study.nodules.scoring import FILES, score, write_froc
    from swarmseg.study.scans.finding import absolute

    with ending_on_errors(folder):
        curve, remarks = score(absolute(folder), Annotations.read(annotations, excluded, cases))
        remarks += write_froc(curve, absolute(folder))
    for remark in remarks:
        say(remark)
    say(f"Nodules: {len(curve.nodules)}. Scans in which false positives count: {curve.scans}.")
    for rate in RATES:
        found = f"{curve.found_at(rate)} found ({curve.sensitivity_at(rate):.0%})"
        say(f"{rate:>5g} false positives a scan: {found}")
    say(f"CPM {curve.cpm:.2f}. {' and '.join(FILES)} are in {folder}")


def train_nodules(
    inputs: Scans,
    annotations: Nodules,
    out: Annotated[
        Path, typer.Option(metavar="FILE.npz", dir_okay=False, help="The weights to write.")
    ],
    excluded: Excluded = None,
    cases: Cases = None,
    seed: Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
) -> None:
    from swarmseg.cli.terminal import ending_on_errors, progress_bar, say, silence_decoders
    from swarmseg.study.nodules.annotations import Annotations
    from swarmseg.study.nodules.training import train_job
    from swarmseg.study.scans.batch import Order
    from swarmseg.study.scans.folder import Leave

    silence_decoders()
    order = Order(inputs, out, workers, scheduler, Leave(overwrite))
    with ending_on_errors(out), progress_bar(1, shows_time=False) as bar:
        known = Annotations.read(annotations, excluded, cases)
        done = bar.follow(train_job(order, known, seed, lambda line: say(line, is_error=True)), 0)
    say(f"Scans: {done.scans}. Nodules with a candidate: {done.learned} of {done.nodules}.")
    say(f"The weights are in {out}")
    raise typer.Exit(1 if done.failed else 0)


def _told(rows: Sequence[Mapping[str, Any]]) -> str:
    likely = sum(row["probability"] > 0.5 for row in rows)
    return f"{len(rows)} listed, {likely} likelier than not"
