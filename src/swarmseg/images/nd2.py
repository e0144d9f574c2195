"""Nikon's ND2 files, through nd2. A stitched large image is one frame."""

from pathlib import Path

from nd2 import ND2File

from swarmseg.geometry import Array
from swarmseg.images import limits
from swarmseg.images.levels import RGB, Level, StoredImage, channels_last, named_channels


def open_nd2(path: Path) -> StoredImage:
    with ND2File(path) as file:
        sizes, dtype = dict(file.sizes), file.dtype
        limits.check_is_one_plane({axis.replace("P", "R"): size for axis, size in sizes.items()})
        rows, columns, count = sizes["Y"], sizes["X"], sizes.get("C", 1) * sizes.get("S", 1)
        is_deflated = file.is_legacy or file.attributes.compressionType == "lossless"
        # nd2 would make up a black frame for one that does not fit into the file.
        limits.check_is_stored(file.nbytes, path.stat().st_size, is_deflated=is_deflated)
        channels = file.metadata.channels or []
        volume = channels[0].volume if channels else None
    is_rgb = count == sizes.get("S")

    def decode() -> Array:
        with ND2File(path) as file:
            pixels = channels_last(file.asarray(), list(sizes))
        # NIS-Elements stores blue first, and nd2 leaves it so.
        return pixels[..., ::-1] if is_rgb else pixels

    return StoredImage(
        [Level.decoded_once((rows, columns, count), dtype, decode)],
        RGB if is_rgb else named_channels([each.channel.name for each in channels], count),
        volume.axesCalibration[:2] if volume and volume.axesCalibrated[0] else None,
    )
