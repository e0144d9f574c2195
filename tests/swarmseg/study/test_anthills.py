import json

import numpy as np
import pytest

from swarmseg import InputError, Volume
from swarmseg.study.anthills import read_anthills, write_anthills

VOLUME = Volume(np.zeros((5, 6, 7)), (2.5, 0.5, 0.5), origin=(-10, -20, -30))
FLAT = Volume(np.zeros((6, 7)))
MARKUPS = {
    "markups": [{"coordinateSystem": "RAS", "controlPoints": [{"position": [8, 18.5, -25]}]}]
}


@pytest.mark.parametrize("volume", [VOLUME, FLAT])
def test_saved_anthills_come_back(tmp_path, volume):
    write_anthills(tmp_path / "a.csv", volume, [(0, 1, 2), (0, 5, 6)], [1, 7])
    assert read_anthills(tmp_path / "a.csv", volume) == ([(0, 1, 2), (0, 5, 6)], [1, 7])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "X,Y,Z\n4,3,2"),
        ("a.csv", "x_mm;y_mm;z_mm\n-8;-18,5;-25"),
        ("a.csv", "z,y,x,label,x_mm,y_mm,z_mm\n,,,,-8,-18.5,-25"),
        ("a.csv", "index,axis-0,axis-1,axis-2\n0,2.0,2.6,4.4"),
        ("a.mrk.json", json.dumps(MARKUPS)),
        ("a.fcsv", "# CoordinateSystem = LPS\n1,-8,-18.5,-25,0"),
        ("a.FCSV", "# CoordinateSystem = 0\n1,8,18.5,-25,0"),
    ],
)
def test_each_kind_of_file_gives_the_same_voxel(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_anthills(tmp_path / name, VOLUME) == ([(2, 3, 4)], [1])


@pytest.mark.parametrize("text", ["y,x\n3,4", "index,axis-0,axis-1\n0,3,4"])
def test_a_2d_image_needs_no_z(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert read_anthills(tmp_path / "a.csv", FLAT) == ([(0, 3, 4)], [1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("z,y,x,x_mm,y_mm,z_mm\n1,3,4,-8,-18.5,-25", "row 2: .* another grid, or was edited"),
        ("z,y,x\n1,1,1\n9,3,4", "row 3: the voxel .* outside"),
        ("x_mm,y_mm,z_mm\n8,18.5,-25", "outside the image .x -10 to -7"),
        ("y,x\n3,4", "column z: it is empty"),
        ("z,y,x,label\n1,1,1,1.5", "column label: '1.5' is not a whole number"),
        ("z,y,x,format_version\n1,1,1,2", "newer swarmseg"),
        ("z,y,x\n", "no anthills"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_anthills(tmp_path / "a.csv", VOLUME)


def test_napari_points_of_a_flipped_scan_must_say_how_they_count(tmp_path):
    flipped, path = Volume(VOLUME.array, direction=np.diag([-1, -1, 1])), tmp_path / "a.csv"
    path.write_text("index,axis-0,axis-1,axis-2,upright\n0,2,1,1.2,1.0\n1,2,1,1.2,0")
    assert read_anthills(path, flipped)[0] == [(2, 4, 5), (2, 1, 1)]
    path.write_text("index,axis-0,axis-1,axis-2\n0,2,1,1")
    with pytest.raises(InputError, match="turned upright"):
        read_anthills(path, flipped)
