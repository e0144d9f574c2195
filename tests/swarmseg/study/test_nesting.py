import pytest

from swarmseg import InputError, Study, locate_all, save
from swarmseg.jobs import drain
from swarmseg.study.exports import export
from swarmseg.study.relinking import relink_job
from swarmseg.study.report import report


@pytest.fixture
def file(write_image, result_of):
    def file(folder, name):
        image = write_image("a.png")
        return save(result_of(image), image, folder, name=name)

    return file


def names(folder):
    return list(dict.fromkeys(entry.name for entry in Study(folder).listing().entries))


@pytest.mark.parametrize("lost", [".lock", "summary.csv"])
def test_a_study_inside_another_is_not_its_part(file, tmp_path, lost):
    outer = tmp_path / "results"
    file(outer, "m1/s.png")
    inner = file(outer / "trial", "s.png")
    (outer / "trial" / lost).unlink(missing_ok=True)
    assert names(outer) == ["m1/s.png"]
    assert file(outer, "trial/s.png") != inner
    assert len(names(outer)) == 2
    assert names(outer / "trial") == ["s.png"]


def test_the_folder_above_or_below_a_study_is_refused_with_the_right_one(file, tmp_path):
    part = file(tmp_path / "results", "m1/s.png").parent
    for use in (report, export, lambda study: drain(relink_job(study, [tmp_path]))):
        with pytest.raises(InputError, match=r"did you mean .*results\?"):
            use(Study(tmp_path))
        with pytest.raises(InputError, match=r"a part of the study .*results;"):
            use(Study(part))
    with pytest.raises(InputError, match="a part of"):
        locate_all(tmp_path / "images", part)
    with pytest.raises(InputError, match="a part of"):
        file(part, "s.png")


def test_a_users_own_summary_does_not_make_a_study(file, tmp_path):
    record = file(tmp_path / "results", "m1/s.png")
    record.with_name("summary.csv").write_text("mouse,weight\nm1,22\n")
    assert names(tmp_path / "results") == ["m1/s.png"]
