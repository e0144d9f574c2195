"""MINC 1, which is NetCDF, and MINC 2, which is HDF5."""

import gzip
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from swarmseg.errors import InputError
from swarmseg.images.formats import voxels
from swarmseg.images.limits import check_is_stored
from swarmseg.images.volume import Volume


def read_minc1(path: Path, *, is_gzipped: bool) -> Volume:
    from nibabel.externals.netcdf import netcdf_file
    from nibabel.minc1 import Minc1File

    with gzip.open(path) if is_gzipped else path.open("rb") as file:
        netcdf = netcdf_file(file, mmap=False)
        _check_has_image("image" in netcdf.variables)
        return _volume(Minc1File(netcdf), path)


def read_minc2(path: Path) -> Volume:
    import h5py
    from nibabel.minc2 import Minc2File

    with h5py.File(path) as file:
        _check_has_image("minc-2.0" in file)
        return _volume(Minc2File(file), path)


def _check_has_image(has_image: bool) -> None:
    if not has_image:
        raise InputError("it is NetCDF or HDF5, but not MINC")


def _volume(minc: Any, path: Path) -> Volume:
    shape = voxels.spatial_shape(minc.get_data_shape())
    check_is_stored(prod(shape), path.stat().st_size, is_deflated=True)
    affine = voxels.RAS_TO_LPS @ minc.get_affine()[:, [2, 1, 0, 3]]
    array = np.array(minc.get_scaled_data(), np.float32).reshape(shape)
    return Volume(array, **voxels.geometry(affine))
