"""Numbers and results in words."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from swarmseg.colony.results import Growth


def listed(numbers: Iterable[float]) -> str:
    return ", ".join(f"{number:g}" for number in numbers)


def cubic_mm(volume: float) -> str:
    return f"{volume:,.0f}" if volume >= 1000 else f"{volume:.4g}"


def verdict(growth: Growth, voxel_mm3: float | None) -> str:
    """The size of each label, and how the colonies found it."""
    is_flat = len(growth.volume.shape) == 2
    sizes = {
        label: f"{count:,} {'pixels' if is_flat else 'voxels'}"
        + (f", {cubic_mm(count * voxel_mm3)} mm³" if voxel_mm3 else "")
        for label, count in growth.voxels.items()
    }
    if len(sizes) > 1:
        lines = [f"Label {label}: {size}." for label, size in sizes.items()]
    else:
        lines = [f"{size}." for size in sizes.values()]
        lines.append(f"Rule: {growth.colonies[0].rule}.")
    if not (voxel_mm3 or is_flat):
        lines.append("For mm³, give the voxel size under Options.")
    return "\n".join(lines)
