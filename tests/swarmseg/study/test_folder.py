import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np
import pytest

from swarmseg import InputError, Study, save
from swarmseg.study.folder import MissingImageError, ReviewedError
from swarmseg.study.grades import Grade


@pytest.fixture
def image(write_image):
    return write_image("a.png")


@pytest.fixture
def study(image, result_of, tmp_path):
    save(result_of(image), image, tmp_path / "study")
    return Study(tmp_path / "study")


def shifted(fit, by=5):
    return replace(fit, lines=tuple(replace(line, points=line.points + by) for line in fit.lines))


def first(study):
    return study.listing().entries[0]


def correct(study, image, by=5):
    fit = shifted(study.load("a.png").fits[0].automatic, by)
    return study.correct(first(study), fit, "Ada", "dragged", image)


def rerun(result_of, image):
    found, empty = result_of(image).fits
    return result_of(image, (shifted(found, 9), empty))


def test_a_listing_has_each_section_and_names_what_it_cannot_read(study):
    (study.folder / "mine.geojson").write_text("{}")
    record = study.record("a.png")
    (study.folder / "m2").mkdir()
    study.record("m2/b.png").write_text(json.dumps(json.loads(record.read_text()), indent=2))
    entries, (message,) = study.listing()
    assert [(entry.name, entry.section, entry.status) for entry in entries] == [
        (name, *rest) for name in ("a.png", "m2/b.png") for rest in ((1, "found"), (2, "not_found"))
    ]
    assert message.startswith("mine.geojson: not a result")


def test_a_grade_is_on_disk_and_the_latest_counts(study):
    entry = first(study)
    study.grade(entry, "Ada", Grade.GOOD)
    Study(study.folder).grade(entry, " ada", Grade.ERROR, "torn\n=1")
    (judgement,) = Study(study.folder).grades.of(entry)
    assert (judgement.grade, judgement.note) == ("error", "torn\n=1")
    study.grade(entry, "Ada", None)
    assert list(Study(study.folder).grades) == []


def test_graders_at_work_together_lose_nothing(study):
    def grade_all(grader):
        own = Study(study.folder)
        for entry in own.listing().entries * 5:
            own.grade(entry, grader, Grade.PERFECT)

    assert list(study.grades) == []
    with ThreadPoolExecutor() as pool:
        list(pool.map(grade_all, "ABCD"))
    study.grades.refresh()
    assert len(list(study.grades)) == 8


def test_a_log_that_a_crash_cut_off_keeps_its_whole_lines(study):
    study.grade(first(study), "Ada", Grade.GOOD)
    (log,) = (study.folder / "grades").iterdir()
    log.write_bytes(log.read_bytes() + log.read_bytes()[:30])
    assert [each.grade for each in Study(study.folder).grades] == ["good"]


def test_a_correction_keeps_the_automatic_fit_and_its_grade(study, image):
    automatic, before = study.load("a.png").fits[0], first(study)
    study.grade(before, "Bo", Grade.ERROR)
    correct(study, image)
    entry = correct(study, image, by=7)
    fit = study.load("a.png").fits[0]
    np.testing.assert_equal(asdict(fit.automatic), asdict(automatic))
    assert np.array_equal(fit.lines[0].points, automatic.lines[0].points + 7)
    assert (entry.corrected_by, entry.automatic) == ("Ada", before.result)
    assert study.grades.of(entry) == []
    assert [each.grader for each in study.grades.of(entry, automatic=True)] == ["Bo"]
    assert ",Ada," in (study.folder / "summary.csv").read_text()
    assert study.correct(entry, None, "Ada", "", image) == before


def test_confirming_that_there_is_no_hippocampus_empties_the_features(study, image):
    fit = replace(study.load("a.png").fits[0], lines=())
    assert study.correct(first(study), fit, "Ada", "none", image).status == "not_found"
    assert json.loads(study.record("a.png").read_text())["features"] == []


def test_what_someone_else_has_changed_is_not_overwritten_unseen(study, image):
    stale = first(study)
    correct(Study(study.folder), image)
    with pytest.raises(InputError, match="changed by someone else"):
        study.correct(stale, None, "Bo", "", image)


@pytest.mark.parametrize("review", ["graded", "corrected"])
def test_a_reviewed_result_is_replaced_only_on_request(study, image, result_of, review):
    if review == "corrected":
        correct(study, image)
    reviewed, lines = first(study), study.load("a.png").lines
    judgement = study.grade(reviewed, "Bo", Grade.GOOD)
    save(result_of(image), image, study.folder)
    with pytest.raises(ReviewedError, match=review):
        save(rerun(result_of, image), image, study.folder)
    assert first(study) == reviewed

    save(rerun(result_of, image), image, study.folder, replace_reviewed=True)
    assert not study.is_reviewed(first(study))
    assert np.array_equal(study.judged(judgement).lines[0].points, lines[0].points)


def test_a_study_moves_with_its_images(study, image, tmp_path):
    moved = tmp_path / "elsewhere"
    for folder in (study.folder, image.source.path.parent):
        shutil.move(folder, moved / folder.name)
    study = Study(moved / "study")
    assert study.open_image(study.load("a.png")).source.path == moved / "images" / "a.png"


def test_a_missing_or_changed_image_is_named(study, image, write_image, tmp_path):
    shutil.move(image.source.path, tmp_path / "renamed.png")
    with pytest.raises(MissingImageError, match="is missing"):
        study.open_image(study.load("a.png"))
    write_image("a.png", grey=90)
    with pytest.raises(MissingImageError, match="has changed"):
        study.open_image(study.load("a.png"))
    study.point_to("a.png", tmp_path / "renamed.png")
    assert study.open_image(study.load("a.png")).box == image.box
