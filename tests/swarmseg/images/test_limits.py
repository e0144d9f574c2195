import re
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
import zarr
from PIL import Image
from pydicom import Dataset, uid

from tests.stand_in_microscopes import write_czi, write_lif, write_nd2, write_ome_zarr

GREY = np.random.default_rng(0).integers(1, 256, (72, 90), np.uint8)
UNDER_A_CAP = """
import pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
import swarmseg
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    try:
        swarmseg.read_volume(path) if "volume" in path.name else swarmseg.read_section(path).read()
        print(path.name, "was read")
    except swarmseg.InputError as error:
        print(error)
"""


def replace_in(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def write_pictures(folder, side):
    def png_header(*size):
        content = b"IHDR" + struct.pack(">IIB4x", *size, 8)
        return content + zlib.crc32(content).to_bytes(4)

    Image.fromarray(GREY).save(path := folder / f"{side}.png")
    replace_in(path, png_header(90, 72), png_header(side, side))
    Image.fromarray(GREY).save(path := folder / f"{side}.jpg")
    replace_in(path, struct.pack(">HH", 72, 90), min(side, 65_000).to_bytes(2) * 2)
    for compression in None, "zlib", "jpeg":
        for tile in None, (32, 32):
            path = folder / f"{side} {compression} {tile}.tif"
            tifffile.imwrite(path, GREY, compression=compression, tile=tile, metadata=None)
            with tifffile.TiffFile(path, mode="r+b") as tiff:
                for tag in ("ImageWidth", "ImageLength", "RowsPerStrip")[: 2 if tile else 3]:
                    tiff.pages[0].tags[tag].overwrite(side)
            path.copy(folder / f"volume {path.name}")


def write_microscopes(folder, side):
    write_nd2(folder / f"{side}.nd2", GREY[None], ["a"], claimed=(side, side))
    write_lif(folder / f"{side}.lif", GREY[None], claimed=(side, side))
    write_czi(
        folder / f"{side} apart.czi",
        (),
        tiles=[(GREY, dict.fromkeys("XYM", at), 1) for at in (0, side)],
    )
    path = write_czi(folder / f"{side}.czi", GREY[None])
    for length in GREY.shape:
        replace_in(path, struct.pack("<ifi", length, 0, length), struct.pack("<ifi", side, 0, side))
    path = write_ome_zarr(folder / f"{side}.zarr", GREY[None])
    zarr.open_array(path / "0").resize((1, side, side))


def write_volumes(folder):
    for suffix in ".nii", ".nrrd", ".mha":
        path = folder / f"volume{suffix}"
        sitk.WriteImage(sitk.GetImageFromArray(np.stack([GREY] * 5)), path, useCompression=True)
        if suffix == ".nii":
            replace_in(path, struct.pack("3h", 90, 72, 5), struct.pack("h", 2000) * 3)
        else:
            replace_in(path, b"90 72 5", b"2000 2000 2000")
    for syntax in uid.ExplicitVRLittleEndian, uid.RLELossless:
        dataset = Dataset()
        dataset.SOPClassUID = uid.CTImageStorage
        dataset.set_pixel_data(GREY, "MONOCHROME2", 8)
        if syntax.is_compressed:
            dataset.compress(syntax)
        dataset.Rows = dataset.Columns = 65_000
        (series := folder / f"volume {syntax.name}").mkdir()
        dataset.save_as(series / "slice", enforce_file_format=True)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on memory")
def test_an_absurd_size_is_refused_before_memory_is_set_aside(tmp_path, monkeypatch):
    for side in 30_000, 10**9:
        write_pictures(tmp_path, side)
        write_microscopes(tmp_path, side)
    write_volumes(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setenv("MALLOC_ARENA_MAX", "2")
    command = [sys.executable, "-c", UNDER_A_CAP, tmp_path]
    messages = subprocess.run(
        command, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert len(messages) == len(list(tmp_path.iterdir()))
    assert [each for each in messages if not re.search("claims|limit|reshaped", each)] == []
