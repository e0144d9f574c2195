import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmseg import InputError
from swarmseg.tables import read_table, write_table

COLUMNS = ("name", "size_mm")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sizes.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "name,size_mm\nZoé,-1.5\n",
        "name;size_mm\r\nZoé;-1,5\r\n",
        "name\tsize_mm\rZoé\t-1,5",
        'name, size_mm\nZoé, "-1,5"',
        " NAME ;Size (mm);note\n\n;;\n Zoé ;-15E-1\n;;\n",
        "sep=;\nSizes, by name;;\n\n;name;size_mm\n;Zoé;-1,5\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(path, text, encoding):
    path.write_bytes(text.encode(encoding))
    [row] = read_table(path, COLUMNS)
    assert (row.text("name"), row.number("size_mm")) == ("Zoé", -1.5)


def test_a_title_that_looks_like_the_header_is_passed_over(path):
    path.write_text("Name\n\nname;size_mm\nZoé;2\n", "utf-8")
    assert [row.text("name") for row in read_table(path, ["name"])] == ["Zoé"]


def test_a_lone_column_may_hold_commas(path):
    path.write_text("size_mm\n1,5\n")
    assert read_table(path, ["size_mm"])[0].number("size_mm") == 1.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title\nname,size_mm\n\na,big", "sizes.csv, row 4, column size_mm: 'big' is not a number"),
        ("name,size_mm\na,nan", "'nan' is not a number"),
        ("name;size_mm\na;1.234,5", "is not a number"),
        ("name,size_mm\na", "row 2, column size_mm: it is empty"),
        ("name,size_mm\na,1,5", "row 2: it has 3 cells .* decimal commas"),
        ("name,size_mm,Name\na,1,b", "two columns are named name"),
        ("a,b\n1,2", r"no row names the columns \(name, size_mm\)"),
        ("PK\3\4\0", "save the table as CSV"),
    ],
)
def test_an_error_says_where_and_why(path, text, message):
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        read_table(path, COLUMNS)[0].number("size_mm")


def test_text_does_not_become_a_formula_and_numbers_stay_numbers(path):
    write_table(path, COLUMNS, [("=1+1", -2.5)])
    assert path.read_text().splitlines()[1] == "'=1+1,-2.5"


@given(
    st.text("aé=+-@'\",;\t\n 1").map(str.strip), st.floats(allow_nan=False, allow_infinity=False)
)
def test_what_is_written_is_read_back(tmp_path_factory, name, size):
    path = tmp_path_factory.mktemp("table") / "sizes.csv"
    write_table(path, COLUMNS, [(name, size)])
    [row] = read_table(path, COLUMNS)
    assert (row.text("name"), row.number("size_mm")) == (name, size)
