"""Tables whose columns may be text, and dates."""

import math
from datetime import UTC, datetime

import numpy as np
import pytest

from gtml_cli.errors import InputError
from gtml_cli.inputs.dates import seconds_of
from gtml_cli.inputs.formulas import Formula
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import Content
from gtml_cli.inputs.tables import delimited, parse_table
from gtml_cli.inputs.tables.columns import Columns
from tests.inputs.test_matrix_files import FORMS

BODY = "Oslo,0.1,NA,\nNA,1234.5,-3,yes\n?,0.45,?,no\n"


@pytest.fixture(params=[0, 2**20], ids=["pyarrow", "csv module"])
def read(request, monkeypatch):
    monkeypatch.setattr(delimited, "BULK_BYTES", request.param)

    def read_content(content):
        content = content.encode() if isinstance(content, str) else content
        return Columns(parse_table(Content.of(content, "t"), ReadOptions()))

    return read_content


# Runs of spaces cannot hold an empty cell, and gzip is undone before a table is parsed.
@pytest.mark.parametrize(
    "form", [form for form in FORMS if "spaces" not in form and form != "gzip"]
)
@pytest.mark.parametrize("header", ["", "home town,x,z,went out\n"])
def test_every_form_gives_the_clean_columns(read, form, header):
    columns = read(FORMS[form](header + BODY))
    assert columns.names == (header.strip() or "1,2,3,4").split(",")
    towns, x, z, went = columns.values()
    assert (towns.tolist(), went.tolist()) == (["Oslo", "NA", ""], ["", "yes", "no"])
    np.testing.assert_array_equal([x, z], [[0.1, 1234.5, 0.45], [math.nan, -3, math.nan]])


@pytest.mark.parametrize(
    ("text", "names", "height"),
    [
        ("left,right\nann,bob\nbob,ann\n", ["left", "right"], 2),
        ("yes,no\nno,no\nyes,yes\n", ["1", "2"], 3),
        ("my day,y,never seen\n2024-01-01,NA,\n2024-01-02,3,\n", ["my day", "y", "never seen"], 2),
        ("Bob Smith,tall,\nAnn Lee,short,3\n", ["1", "2", "3"], 2),
        (",5,yes\nbob,3,no\n", ["1", "2", "3"], 2),
    ],
)
def test_a_header_is_told_from_a_first_row(read, text, names, height):
    columns = read(text)
    assert (columns.names, columns.table.height) == (names, height)


def test_a_stray_word_is_an_error_and_a_few_numbers_among_words_are_text(read):
    columns = read("a,b,c\n1,x,1\n2,7,2\noops,y,3\n")
    assert columns["b"].tolist() == ["x", "7", "y"]
    with pytest.raises(InputError, match="line 4: in column 'a', 'oops'"):
        columns["a"]


@pytest.mark.parametrize(
    ("text", "values"),
    {
        "x > 1": [0, 1, math.nan],
        "1 < x < 3 or name == 'Cy'": [0, 1, 1],
        "x > 5 and name != 'Cy'": [0, 0, 0],
        "not x in [1, 7]": [0, 1, math.nan],
        "0 if missing(x) else max(x, 1.5) * floor(2.5)": [3, 4, 0],
        "len(name) + contains(lower(name), 'b') + ('n' in name)": [4, 4, 2],
        "'big' if x > 1 else name": ["Ann", "big", ""],
    }.items(),
)
def test_formulas_over_columns(read, text, values):
    np.testing.assert_array_equal(Formula(text).column(read("name,x\nAnn,1\nBob,2\nCy,\n")), values)


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d.%m.%Y",
        "%m/%d/%y",
        "%d-%b-%Y",
        "%B %d, %Y",
        "%d/%m/%Y %H:%M",
        "%Y%m%dT%H%M%SZ",
    ],
)
def test_dates_in_any_spelling(spelling):
    days = [datetime(2024, 2, day, tzinfo=UTC) for day in (3, 13)]
    assert seconds_of([day.strftime(spelling) for day in days], None)[0] == [
        d.timestamp() for d in days
    ]


@pytest.mark.parametrize(
    ("cells", "row", "words"),
    [
        (["01/01/2024", "02/01/2024"], 1, "--dates"),
        (["13/01/2024", "01/13/2024"], 1, "like the others"),
    ],
)
def test_dates_in_doubt(cells, row, words):
    with pytest.raises(InputError, match=words) as error:
        seconds_of(cells, None)
    assert error.value.key == (row,)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_file_read_in_pieces_loses_no_row_and_mixes_no_labels(monkeypatch, ending):
    monkeypatch.setattr(delimited, "BULK_BYTES", 0)
    pieces = Content.pieces
    monkeypatch.setattr(Content, "pieces", lambda self, size=0: pieces(self, 50))
    rows = [f"{number},é{number // 7 % 5}" for number in range(100)]
    content = Content.of(ending.join(["A title", "n,kind", *rows]).encode("cp1252"), "t")
    columns = Columns(parse_table(content, ReadOptions()))
    assert isinstance(columns.table.columns[0], np.ndarray)
    assert [f"{n:g},{kind}" for n, kind in zip(columns["n"], columns["kind"], strict=True)] == rows


SHOPS = "shop,note,price,sold\nOslo,a,2,10\nBergen,b,4,\nOslo,c,9,50\n"


@pytest.mark.parametrize("foot", ["Total,,15,60", "Sum,,,60", "Total,,5,60", "Average,,5,30"])
def test_a_summary_under_names_that_repeat_is_refused(read, foot):
    with pytest.raises(InputError, match="sums up the others") as raised:
        read(f"{SHOPS}{foot}\n")
    assert raised.value.line == 5


@pytest.mark.parametrize("foot", ["Total,d,3,20", "Average,d,5,20", "Total,d,3,oops"])
def test_a_rare_category_with_a_summary_s_name_is_data(read, foot):
    assert len(read(f"{SHOPS}{foot}\n")["price"]) == 4
