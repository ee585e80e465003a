import gzip
import random
from fractions import Fraction

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from gtml_cli.errors import InputError
from gtml_cli.inputs.matrix_files import read_matrix
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import Source
from gtml_cli.inputs.tables import delimited

EXACT = [[Fraction(1, 10), Fraction(2469, 2), -3], [4, Fraction(9, 20), 6]]
ROWS, COLUMNS = ["up", "down"], ["a", "b", "c"]
BARE = "0.1,1234.5,-3\n4,0.45,6\n"
FULL = ",a,b,c\nup,0.1,1234.5,-3\ndown,4,0.45,6\n"


@pytest.fixture(params=["csv module", "pyarrow"])
def read(request, tmp_path, monkeypatch):
    """Large files take another path, which must give the same answers and the same errors."""
    if request.param == "pyarrow":
        monkeypatch.setattr(delimited, "BULK_BYTES", 0)
        monkeypatch.setattr("gtml_cli.inputs.source._LARGE_BYTES", 0)

    def read_content(content, **options):
        path = tmp_path / "m"
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_matrix(Source("m", path), ReadOptions(**options))

    return read_content


def assert_is_clean(matrix, rows, columns):
    assert matrix.values.tolist() == np.array(EXACT, float).tolist()
    assert matrix.exact() == EXACT
    assert (matrix.rows and list(matrix.rows), matrix.columns) == (rows, columns)


FORMS = {
    "clean": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "grouped decimal commas": lambda t: t.replace(",", ";").replace(".", ",").replace("12", "1.2"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "spaces": lambda text: text.replace(",", " "),
    "runs of spaces": lambda text: "  " + text.replace(",", "   ").replace("\n", " \n "),
    "spaces and decimal commas": lambda text: text.replace(",", " ").replace(".", ","),
    "space after commas": lambda text: text.replace(",", ", "),
    "all quoted": lambda text: ('"' + text.replace(",", '","').replace("\n", '"\n"'))[:-1],
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: ("Données de l’été\n" + text).encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "title": lambda text: "Payoffs for 2024\n" + text,
    "title with a comma": lambda text: "Payoffs, in euros\n\n" + text,
    "title over spaces": lambda text: "The payoffs for the year 2024\n" + text.replace(",", " "),
    "padded title": lambda text: "Payoffs,,\n,,\n" + text,
    "comments": lambda text: "# made by hand, 1, 2\n" + text + "# the end\n",
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n") + ",,\n",
    "trailing commas": lambda text: text.replace("\n", ",\n"),
    "an empty first column": lambda text: ("," + text.replace("\n", "\n,"))[:-1],
    "excel's sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "spellings": lambda t: t.replace("0.1", "1/10").replace("0.45", "45%").replace("-", "−"),
    "thousands": lambda text: text.replace("1234.5", '"1,234.5"').replace("0.1", "1e-1"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        (BARE, None, None),
        (FULL, ROWS, COLUMNS),
        ("a,b,c\n" + BARE, None, COLUMNS),
        (FULL.partition("\n")[2], ROWS, None),
        ("move" + FULL, ROWS, COLUMNS),
    ],
    ids=["bare", "both", "columns", "rows", "corner"],
)
def test_every_form_gives_the_clean_matrix(read, form, text, rows, columns):
    assert_is_clean(read(FORMS[form](text)), rows, columns)


@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        (",0,1,2\n0,0.1,1234.5,-3\n1,4,0.45,6\n", ["0", "1"], ["0", "1", "2"]),
        ('"a" "b" "c"\n"1" 0.1 1234.5 -3\n"2" 4 0.45 6\n', ["1", "2"], COLUMNS),
        ("# a,b,c\n" + BARE, None, COLUMNS),
        ("round,a,b,c\n1,0.1,1234.5,-3\n2,4,0.45,6\n", ["1", "2"], COLUMNS),
        (",a,b,c\nNA,0.1,1234.5,-3\n007,4,0.45,6\n", ["NA", "007"], COLUMNS),
        (",a,b,c\n#1,0.1,1234.5,-3\n#2,4,0.45,6\n", ["#1", "#2"], COLUMNS),
        ("a,b,c,name\n0.1,1234.5,-3,up\n4,0.45,6,down\n", ROWS, COLUMNS),
        (FULL + "Total,4.1,1234.95,3\n", ROWS, COLUMNS),
        ("a,b,c,Sum\n0.1,1234.5,-3,1231.6\n4,0.45,6,10.45\n", None, COLUMNS),
    ],
)
def test_indexes_and_totals_are_not_strategies(read, text, rows, columns):
    assert_is_clean(read(text), rows, columns)


@pytest.mark.parametrize(
    ("text", "values"),
    {
        "5": [[5]],
        "1,2": [[1, 2]],
        "100 200\n300 400": [[100, 200], [300, 400]],
        "x\n1\n2": [[1], [2]],
        "A title\nx\n1\n2": [[1], [2]],
        "0,1\n1,0": [[0, 1], [1, 0]],
        "0,1,2\n2,0,1\n1,2,0": [[0, 1, 2], [2, 0, 1], [1, 2, 0]],
        "T,B\n1,0\n2,5": [[1, 0], [2, 5]],
        "big rock,1,2\nold paper,3,4": [[1, 2], [3, 4]],
        ",a,b\nx,1,2\nTotal,7,7": [[1, 2], [7, 7]],
    }.items(),
)
def test_small_shapes_keep_every_number(read, text, values):
    assert read(text).values.tolist() == values


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("1,2\n3,4\n5\n", 3, "1 cell, but the others have 2"),
        ("1,2\n3\n", 2, "1 cell"),
        ("1,2\n3,4,5\n6,7,8\n", 1, "2 cells, but the others have 3"),
        ("a,1\nb,2,3\nc,4,5\n", 1, "2 cells"),
        ("a,b\n1,2,3\n4,5,6\n", 1, "2 cells"),
        ("a,b\n\n1,2\n3,4,5\n6,7\n", 4, "3 cells"),
        ("1,2\n3,oops\n", 2, "'oops' is not a number"),
        ("1,oops\n3,4\n", 1, "'oops' is not a number"),
        ("1,2\noops,4\n5,6\n", 2, "--row-labels"),
        ("a,b\nfoo,bar\n1,2\n", 2, "'foo' is not a number"),
        ("1,2\n3,NaN\n", 2, "not a finite number"),
        ("1,2\n-inf,4\n", 2, "not a finite number"),
        ("1,2\n1e999,4\n", 2, "exponent"),
        ("1,2\n3,?\n", 2, "not a finite number"),
        ("1,2\n3,\n", 2, "missing"),
        (",7,2\n5,1,1\n3,4,4\n", 1, "first cell is empty"),
        ('a,1\n"b,2\nc,3\n', 2, "quote"),
        ("1,234;2\n3;4\n", 1, "--decimal"),
        ("1;2\n3;4.500\n", 2, "--decimal"),
        ("0,1,2\n0.5,0.1,0.3\n0.2,0.6,0.9\n", 1, "--header or --no-header"),
        ("n,a\n" + "".join(f"{i},0.5\n" for i in range(12)), 2, "--row-labels or"),
        ("$4,$1\n1,2\n", 1, "'$4' is not a number"),
        ("(4),(1)\n1,2\n", 1, "'(4)' is not a number"),
        ("4-,1\n1-,2\n", 1, "'4-' is not a number"),
        ("k,a\n1,0.5\n2,0.1\n3,0.1\n", 2, "--row-labels or"),
        ("9 9\n1,2\n3,4\n", 1, "1 cell"),
        ("4;1\n1,2\n3,4\n", 1, "1 cell"),
        ("a,b\n", None, "no rows"),
        ("\n\n", None, "no data"),
    ],
)
def test_a_fault_or_a_doubt_names_its_line(read, text, line, words):
    with pytest.raises(InputError) as error:
        read(text)
    assert (error.value.file, error.value.line) == ("m", line)
    assert words in error.value.message


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("1,234;2\n", {"decimal": ","}, [[1.234, 2]]),
        ("1,234;2\n", {"decimal": "."}, [[1234, 2]]),
        ("1,5\n2\n", {"decimal": ","}, [[1.5], [2]]),
        ("0,1\n0.5,0.1\n", {"header": True}, [[0.5, 0.1]]),
        ("0,1\n0.5,0.1\n", {"header": False}, [[0, 1], [0.5, 0.1]]),
        ("7,1\n9,2\n", {"row_labels": True}, [[1], [2]]),
        ("id,a\n1,5\n2,6\n", {"row_labels": False}, [[1, 5], [2, 6]]),
        ("1:2\n", {"delimiter": ":"}, [[1, 2]]),
    ],
)
def test_an_option_settles_a_doubt(read, text, options, values):
    assert read(text, **options).values.tolist() == values


def test_what_was_skipped_is_noted(read):
    assert read("My game\n" + BARE).notes == [
        "Skipped 1 line above the table in m, from 'My game'."
    ]


def test_workbooks(read, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Read me"
    sheet = book.create_sheet("Game")
    sheet["B2"] = "Payoffs"
    for row in [None, *COLUMNS], ["up", 0.1, 1234.5, -3], ["down", 4, "45%", 6]:
        sheet.append([None, *row])
    book.save(tmp_path / "m")
    assert_is_clean(read(None), ROWS, COLUMNS)

    book.create_sheet("Other").append([1, "x", 2])
    book.save(tmp_path / "m")
    with pytest.raises(InputError, match="--sheet"):
        read(None)
    for name in " game", "2":
        assert_is_clean(read(None, sheet=name), ROWS, COLUMNS)


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_decimal_comma_does_not_change_a_workbook_s_true_numbers(read, tmp_path, decimal):
    book = openpyxl.Workbook()
    for row in [None, "a", "b", "c"], ["up", "2,5", 1.125, 0], ["down", 1.375, 3.125, 1]:
        book.active.append(row)
    book.save(tmp_path / "m")
    matrix = read(None, decimal=decimal)
    assert matrix.values.tolist() == matrix.exact() == [[2.5, 1.125, 0], [1.375, 3.125, 1]]


def test_parquet_with_a_pandas_index(read, tmp_path):
    columns = {"a": pa.array([0.1, 4], pa.float32()), "b": [1234.5, 0.45], "c": [-3, 6], "i": ROWS}
    table = pa.table(columns, metadata={"pandas": '{"index_columns": ["i"]}'})
    parquet.write_table(table, tmp_path / "m")
    assert_is_clean(read(None), ROWS, COLUMNS)


def test_npy(gtml):
    np.save("good.npy", np.array([[0.1, 0], [0, 0.1]], np.float32))
    assert gtml.json("solve", "good.npy")["exact"]["value"] == "1/20"
    for array, words in [
        (np.array([[1, np.nan]]), "row 1, column 2"),
        (np.ones(3), "shape (3,)"),
        (np.array([[{}]]), "object"),
    ]:
        np.save("bad.npy", array)
        assert words in gtml.error("solve", "bad.npy")


def test_repeated_and_empty_labels_stay_apart(gtml, write):
    result = gtml.json("solve", write("m.csv", ",a,a,\nx,1,2,3\nx,4,5,6\n"))
    assert [*result["row_strategy"], *result["column_strategy"]] == [
        "x",
        "x (2)",
        "a",
        "a (2)",
        "3",
    ]


def test_any_damage_gives_a_matrix_or_a_message(read):
    draw, matrices = random.Random(0), 0
    for _ in range(1500):
        text = list(draw.choice([BARE, FULL, "Title\n" + FULL.replace(",", " "), "PK\3\4", "1\n"]))
        for _ in range(draw.randint(1, 4)):
            place = draw.randrange(len(text) + 1)
            text[place : place + draw.randint(0, 4)] = draw.choice(',;\t "\n\r#-1.x%/\0')
        try:
            matrix = read("".join(text))
            exact = matrix.exact()
        except InputError:
            continue
        assert matrix.values.tolist() == np.array(exact, float).tolist()
        matrices += 1
    assert matrices > 100
