"""A section as the searches see it. Those of both planes look at the same maps."""

from swarmseg.geometry import Box
from swarmseg.images.section import Section
from swarmseg.sections.default.likeness import layers_only, packaged_weights
from swarmseg.sections.default.ridges import GRID_UM, RidgeMap, ridge_maps
from swarmseg.sections.stain import read_stain


class Scene:
    def __init__(self, section: Section, channel: str | None) -> None:
        self.section, self.channel = section, channel
        self._maps: dict[tuple[Box, float, str], list[RidgeMap]] = {}

    def ridges(self, box: Box, pixel_size: float, polarity: str, sifted: bool) -> list[RidgeMap]:
        """One map, or two if the polarity is `auto`. Sifted, they show only likely cell layers."""
        key = box, pixel_size, polarity
        if key not in self._maps:
            step = GRID_UM / pixel_size
            polarities = ("dark", "bright") if polarity == "auto" else (polarity,)
            stain = read_stain(self.section, self.channel, box, step)
            self._maps[key] = ridge_maps(stain, step, polarities)
        maps = self._maps[key]
        return [layers_only(each, packaged_weights()) for each in maps] if sifted else maps
