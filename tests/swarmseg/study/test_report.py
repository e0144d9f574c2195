import base64
import io
import json
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest
from PIL import Image
from typer.testing import CliRunner

from swarmseg import InputError, Study, save
from swarmseg.cli import app
from swarmseg.study.grades import Grade
from swarmseg.study.report import report

NAME = "m#1/é 100%25 &amp; it's.png"
MARKUP = '</script><!--<blink title="x">{{ 1 }}'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(path.read_text(encoding="utf-8"))
        (self.cards,) = (json.loads(text) for text in self.texts if text.startswith("[{"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text.strip())


@pytest.fixture
def study(write_image, result_of, tmp_path):
    image = write_image("a.png")
    save(result_of(image), image, tmp_path / "study", name=NAME)
    return Study(tmp_path / "study")


def test_the_page_has_the_tally_and_failures_and_keeps_text_as_text(study):
    found, empty = study.entries_of(NAME)
    study.grade(found, MARKUP, Grade.PERFECT, MARKUP)
    study.grade(found, "Zoë", Grade.GOOD)
    study.grade(empty, "Zoë", Grade.ERROR)
    study.summarize([], {"=bad.tif": MARKUP})
    written = report(study)
    page = Page(written.page)
    assert "blink" not in page.tags
    assert {"1 (50.0%, 9.5–90.5)", f"{MARKUP} and Zoë", f"=bad.tif: {MARKUP}"} <= set(page.texts)
    (card,) = page.cards
    first, second = card["sections"]
    assert (card["name"], first["grade"], first["disputed"]) == (NAME, "good", True)
    assert first["automatic"][0] == [MARKUP, "perfect", MARKUP]
    assert second["status"] == "not found"
    assert "Zoë" in written.grades.read_text(encoding="utf-8")


def test_a_correction_does_not_pass_for_a_find(study):
    result = study.load(NAME)
    study.correct(study.entries_of(NAME)[1], result.best, "Ada", "traced", study.open_image(result))
    (card,) = Page(report(study).page).cards
    assert [section["status"] for section in card["sections"]] == ["found", "corrected"]


def test_a_small_study_embeds_its_overlays_and_a_big_one_links_to_them(study, monkeypatch):
    (card,) = Page(report(study).page).cards
    content = base64.b64decode(card["picture"].removeprefix("data:image/jpeg;base64,"))
    assert Image.open(io.BytesIO(content)).size == (1440, 570)
    monkeypatch.setattr("swarmseg.study.report.MOST_EMBEDDED", 0)
    (card,) = Page(report(study).page).cards
    assert study.folder / unquote(urlsplit(card["picture"]).path) == study.overlay(NAME)


def test_someone_elses_page_is_kept(study):
    (study.folder / "report.html").write_text("<!doctype html>mine")
    with pytest.raises(InputError, match="not a report of swarmseg"):
        report(study)
    assert (study.folder / "report.html").read_text() == "<!doctype html>mine"


def test_the_command_copes_with_a_lost_overlay_and_a_damaged_record(study):
    study.overlay(NAME).unlink()
    study.record("b.png").write_text("{")
    result = CliRunner().invoke(app, ["report", str(study.folder), "--embed"])
    page = Page(study.folder / "report.html")
    assert result.exit_code == 1
    assert result.stderr.strip() in page.texts
    assert page.cards[0]["picture"] == ""


def test_the_page_tells_of_no_hippocampus_and_why_there_is_no_kappa(study):
    result, (found, empty) = study.load(NAME), study.entries_of(NAME)
    study.grade(found, "Ada", Grade.ERROR)
    study.grade(empty, "Bo", Grade.PERFECT)
    study.correct(found, result.fits[1], "Ada", "no hippocampus", study.open_image(result))
    page = Page(report(study).page)
    assert page.cards[0]["sections"][0]["empty"]
    assert any("no κ yet" in text for text in page.texts)
