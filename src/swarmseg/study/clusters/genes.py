"""From a study's sections to one pattern for each gene."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.sections.measuring.signal import GREY
from swarmseg.study.clusters.patterns import Cells, mean_pattern, pattern_of
from swarmseg.study.clusters.tree import Gene
from swarmseg.study.measurements.table import Standing


class Gathered(NamedTuple):
    genes: tuple[Gene, ...]
    incomplete: list[str]
    """The image of each section that lacks a subfield which a pattern needs."""
    without_channel: list[str]


def gather_genes(sections: Sequence[Standing], channel: str | None) -> Gathered:
    """Of the sections that count. Each has its own scale, so their exposures may differ."""
    patterns: defaultdict[str, dict[tuple[str, int], Array]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    incomplete, without_channel = [], []
    offered: dict[str, None] = {}
    for entry, facts, _, left_out, stored in sections:
        if left_out or not stored:
            continue
        by_channel: defaultdict[str, list[Cells]] = defaultdict(list)
        for row in stored.readings:
            by_channel[row["channel"]].append(row)
        offered |= dict.fromkeys(by_channel)
        stains = _stains(by_channel, channel)
        if by_channel and not stains:
            without_channel.append(entry.name)
            continue
        found = {stain: pattern_of(by_channel[stain]) for stain in stains}
        name = spellings.setdefault(facts.gene.casefold(), facts.gene) or entry.name
        for stain, pattern in found.items():
            if pattern is not None:
                title = f"{name} ({stain})" if len(stains) > 1 else name
                patterns[title][entry.place] = pattern
        if all(pattern is None for pattern in found.values()):
            incomplete.append(entry.name)
    if without_channel and not patterns:
        raise InputError(f"no channel is named {channel!r}; measured are {', '.join(offered)}")
    genes = tuple(
        Gene(name, mean_pattern(list(own.values())), tuple(own))
        for name, own in sorted(patterns.items())
    )
    return Gathered(genes, incomplete, without_channel)


def _stains(by_channel: dict[str, list[Cells]], wanted: str | None) -> list[str]:
    """The colours of a bright-field image show one stain. Those of fluorescence show one each."""
    if wanted is not None:
        wanted = wanted.strip().casefold()
        return [name for name in by_channel if name.casefold() in (wanted, _british(wanted))][:1]
    if GREY not in by_channel:
        return list(by_channel)
    colours = {name: rows for name, rows in by_channel.items() if name != GREY}
    is_colourless = len({tuple(row["mean"] for row in rows) for rows in colours.values()}) <= 1
    if is_colourless or by_channel[GREY][0]["signal_unit"] == "OD":
        return [GREY]
    return [name for name, rows in colours.items() if any(row["mean"] for row in rows)]


def _british(name: str) -> str:
    return GREY if name == "gray" else name
