import numba

from swarmseg.cli.terminal import progress_bar, say


def test_compiling_is_announced_once_and_only_when_it_happens(capsys):
    double = numba.njit(lambda number: 2 * number)
    for notices in (1, 0):
        with progress_bar(1):
            assert double(2) == double(2.0) == 4
        assert capsys.readouterr().err.count("Compiling") == notices


def test_a_name_stays_one_line_of_plain_text(capsys):
    say("[red]a\n\x1b[2J\udcff.png")
    assert capsys.readouterr().out == "[red]a??[2J?.png\n"
