"""Which subfolder of the results each scan gets."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.study.scans.finding import names_for
from swarmseg.study.scans.folder import results_under
from swarmseg.study.scans.identity import Identity, content_of, place_of
from swarmseg.study.scans.products import Product


def filed_names(root: Path, product: Product, scans: Mapping[Path, str]) -> dict[Path, str]:
    """A scan keeps the folder that it has, and never gets another scan's."""
    owners: dict[str, Identity] = {}
    for name, folder in results_under(root, product):
        with suppress(InputError):  # A damaged record is reported if its scan comes up.
            if record := folder.record():
                owners[name] = record.scan
    by_place = {identity.place: name for name, identity in owners.items()}
    names = {scan: own for scan in scans if (own := by_place.get(place_of(scan)))}
    spare = {own.content: name for name, own in owners.items() if name not in names.values()}
    for scan in scans:
        # A series is reached through its own folder, and through each one around it.
        if spare and scan not in names and scan.is_dir():
            with suppress(InputError, KeyError):
                names[scan] = spare.pop(content_of(scan))
    taken = {name.casefold() for name in names.values()}
    contents = {name.casefold(): identity.content for name, identity in owners.items()}

    def is_free(name: str, scan: Path) -> bool:
        with suppress(InputError):
            key = name.casefold()
            return key not in taken and (key not in contents or contents[key] == content_of(scan))
        return False

    for scan, name in scans.items():
        if scan not in names:
            numbered = (f"{name} ({number})" for number in count(2))
            choices = chain([name], list(names_for(scan))[name.count("/") + 1 :][:1], numbered)
            names[scan] = next(each for each in choices if is_free(each, scan))
            taken.add(names[scan].casefold())
    return {scan: names[scan] for scan in scans}
