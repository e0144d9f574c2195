"""File > Open Sample."""

from functools import partial
from pathlib import Path

from napari_swarmseg.reader import layers_of
from napari_swarmseg.sources import LayerData
from napari_swarmseg.volume_layers import layer_of
from napari_swarmseg.waiting import wait_for
from swarmseg.errors import InputError
from swarmseg.images.volume import Volume

PROX1_URL = "https://api.brain-map.org/api/v2/image_download/69177654?downsample=2"
_PROX1_FILE = "allen_ish_Prox1_69177654.jpg"
_PROX1_PIXEL_SIZE = 4 * 1.049
"""Allen's record gives 1.049 µm, and each step of `downsample` doubles it."""
_TIMEOUT_S = 10
_PHANTOM_NOISE = 50
TRUTH_OF = "swarmseg truth of"
"""In the metadata of a phantom's truth: the name of the phantom's layer."""


def _phantom(name: str) -> list[LayerData]:
    def build() -> list[LayerData]:
        from swarmseg.colony.phantoms import phantom

        made = phantom(name, noise=_PHANTOM_NOISE)
        volume = made.volume
        truth = Volume(made.truth.astype("uint8"), volume.spacing, name=f"Truth ({volume.name})")
        hidden = layer_of(truth, is_mask=True, visible=False, metadata={TRUTH_OF: volume.name})
        return [hidden, layer_of(volume, is_mask=False)]

    return wait_for(build)


toroid = partial(_phantom, "toroid")
one_arm_bridge = partial(_phantom, "one-arm bridge")
two_arm_bridge = partial(_phantom, "two-arm bridge")
highway = partial(_phantom, "highway")
curved_tube = partial(_phantom, "curved tube")


def simulated_section() -> list[LayerData]:
    def simulate() -> list[LayerData]:
        from swarmseg.sections.simulated import simulate_section

        return layers_of(simulate_section().section)

    return wait_for(simulate)


def simulated_chest() -> list[LayerData]:
    def simulate() -> list[LayerData]:
        from swarmseg.lung import simulated

        return [layer_of(simulated.simulated_chest()[0], is_mask=False)]

    return wait_for(simulate)


def simulated_head() -> list[LayerData]:
    def simulate() -> list[LayerData]:
        from swarmseg.brain import simulated

        return [layer_of(simulated.simulated_head(spacing=(1.5,) * 3).volume, is_mask=False)]

    return wait_for(simulate)


def prox1_section(url: str = PROX1_URL, cache: Path | None = None) -> list[LayerData]:
    """Prox1 ISH from the Allen Mouse Brain Atlas, downloaded once into the user's cache."""
    return wait_for(lambda: _download_prox1(url, cache))


def _download_prox1(url: str, cache: Path | None) -> list[LayerData]:
    import pooch

    from swarmseg.images.reading import read_section

    folder = cache or pooch.os_cache("swarmseg")
    try:
        # The server encodes the picture on request, so there is no hash to hold it to.
        path = pooch.retrieve(
            url, None, _PROX1_FILE, folder, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_S)
        )
    except OSError as error:
        raise InputError(
            f"The Prox1 section could not be downloaded from the Allen Institute into {folder} "
            f"({type(error).__name__}). Check the connection, or open the simulated section."
        ) from None
    try:
        return layers_of(read_section(path, _PROX1_PIXEL_SIZE))
    except InputError:
        Path(path).unlink()  # Or a network's login page would stay in the cache for good.
        raise InputError(
            "The download of the Prox1 section was not an image. "
            "Check the connection, or open the simulated section."
        ) from None
