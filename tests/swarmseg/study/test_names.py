from swarmseg.study.names import find_images


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_folders_are_searched_for_images_only(tmp_path):
    touch(tmp_path, "a.JPG", "deep/er/b.ome.tif", "notes.txt", "._a.JPG", ".cache/c.png")
    touch(tmp_path, "results/a.JPG.overlay.png", "results/a.JPG.geojson")
    assert list(find_images([tmp_path, tmp_path / "a.JPG"]).values()) == ["a.JPG", "b.ome.tif"]


def test_only_files_that_share_a_name_keep_their_folders(tmp_path):
    touch(tmp_path, "x/m1/s.png", "x/m2/S.png", "x/m2/t.png")
    assert list(find_images([tmp_path]).values()) == ["x/m1/s.png", "x/m2/S.png", "t.png"]
    given = [tmp_path / "x/m1/s.png", tmp_path / "x/m1/../m2"]
    assert list(find_images(given).values()) == ["m1/s.png", "m2/S.png", "t.png"]


def test_a_studys_heat_map_is_no_section(tmp_path):
    touch(tmp_path, "clusters.png", "results/.lock", "results/a.png")
    touch(tmp_path, "results/clusters.png", "results/clusters (yours 1).png")
    assert list(find_images([tmp_path])) == [tmp_path / "clusters.png", tmp_path / "results/a.png"]
