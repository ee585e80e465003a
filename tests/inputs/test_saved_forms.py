"""Files as pandas, R, numpy and spreadsheets write them, through the commands that read them."""

import gzip
import io

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from gtml_cli import limits
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import Content
from gtml_cli.inputs.tables import delimited, parse_table
from gtml_cli.inputs.tables.columns import Columns
from gtml_cli.inputs.tables.parquet import _opened

COIN = "hypotheses: {fair: {H: 1/2, T: 1/2}, bent: {H: 3/4, T: 1/4}}"
# A table, its command, and a field whose value is worked out by hand.
TABLES = {
    "stream": (["a,b", *["1,0.5"] * 10], "mw --stream", {"best_loss": 5}),
    "forecasts": (["a,y", *["2,3", "9,8"] * 5], "predict --target y", {"weights": {"a": 1}}),
    "observations": (["toss", *"HHHHHHHHHT"], "bayes coin.yaml --data", {"observations": 10}),
    "training": (["x,y", *["u,no"] * 5, *["v,yes"] * 5], "boost", {"importance": {"x": 1}}),
    "matches": (
        ["left,right,winner", *["GPT 4,Llama 2,GPT 4"] * 10],
        "solve --matches",
        {"row_strategy": {"GPT 4": 1, "Llama 2": 0}},
    ),
}


def indexed(rows, name, labels=range(1, 11)):
    return [f"{label},{row}" for label, row in zip([name, *labels], rows, strict=True)]


def r_table(rows):
    quoted = ['"' + row.replace(",", '" "') + '"' for row in indexed(rows, "")]
    return [quoted[0].removeprefix('"" '), *quoted[1:]]


WRITERS = {
    "write.csv": lambda rows: indexed(rows, '""'),
    "write.table": r_table,
    "readr": lambda rows: indexed(rows, "...1"),
    "shuffled to_csv": lambda rows: indexed(rows, "", [7, 3, 41, 0, 9, 2, 15, 8, 1, 30]),
    "to_csv twice": lambda rows: indexed(indexed(rows, "Unnamed: 0", range(10)), "", range(10)),
    "tabs": lambda rows: [row.replace(",", "\t") for row in rows],
    "sep line": lambda rows: ["sep=;", *(row.replace(",", ";") for row in rows)],
    "titles": lambda rows: ["Report", "Exported on Monday", "", *rows],
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("table", TABLES)
def test_every_command_takes_what_programs_write(gtml, write, table, writer):
    rows, command, fields = TABLES[table]
    write("coin.yaml", COIN)
    result = gtml.json(*command.split(), write("t.csv", "\n".join(WRITERS[writer](rows))))
    assert {name: result[name] for name in fields} == fields


@pytest.mark.parametrize("name", ["X", "index", "id"])
def test_a_named_counter_is_no_feature_and_no_expert(gtml, write, name):
    training = write("t.csv", "\n".join(indexed(TABLES["training"][0], name)))
    assert gtml.json("boost", training)["importance"] == {"x": 1}
    forecasts = write("f.csv", "\n".join(indexed(TABLES["forecasts"][0], name)))
    assert "a counter" in gtml.error("predict", forecasts, "--target", "y")


def test_boost_notes_a_counter_that_may_be_data(gtml, write):
    result = gtml.json("boost", write("t.csv", "\n".join(indexed(TABLES["training"][0], "day"))))
    assert "'day' counts the rows" in result["notes"][0]


def test_an_index_alone_is_not_the_outcomes(gtml, write):
    files = write("f.csv", "day,a\n1,5\n2,6\n"), "--outcomes", write("o.csv", "day\n1\n2\n")
    assert "no outcomes" in gtml.error("predict", *files, "--index", "day")


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return Columns(parse_table(Content.of(content, "t"), ReadOptions(**options)))


def as_lists(columns):
    return {name: [cell if cell == cell else None for cell in columns[name]] for name in columns}


@pytest.mark.parametrize("bulk_bytes", [0, 2**20], ids=["pyarrow", "csv module"])
@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        (f"# a b\n{1:.18e} {2:.18e}\n", (), {"a": [1], "b": [2]}),
        ("# a b\n1 2\n", ("b",), {"a": [1], "b": [2]}),
        ("# my game\n1 2\n", (), {"1": [1], "2": [2]}),
        ("# my game\n5 2 3\n", (), {"1": [5], "2": [2], "3": [3]}),
        ("# a\n1 7\n2 5\n", (), {"#": [1, 2], "a": [7, 5]}),
        ("a   b\nu   v\nw   v\n", (), {"a": ["u", "w"], "b": ["v", "v"]}),
        ('a b\n"x  y"  1\n', (), {"a": ["x  y"], "b": [1]}),
        ("GPT 4,Llama 2,1\n", (), {"1": ["GPT 4"], "2": ["Llama 2"], "3": [1]}),
        ("model\nGPT 4\nLlama 2\n", ("model",), {"model": ["GPT 4", "Llama 2"]}),
        ("Results\nload\n1,5\n2,25\n", ("load",), {"load": [1.5, 2.25]}),
        ("Wins, by day\na,b,y\nu,v,w\n", ("y",), {"a": ["u"], "b": ["v"], "y": ["w"]}),
        ("x,,\nx,1,2\n", (), {"1": ["x", "x"], "2": [None, 1], "3": [None, 2]}),
        ("a;b\n1.234,5;−0,7%\n", (), {"a": [1234.5], "b": [-0.007]}),
    ],
)
def test_layouts(monkeypatch, bulk_bytes, text, names, expected):
    monkeypatch.setattr(delimited, "BULK_BYTES", bulk_bytes)
    assert as_lists(read(text, names=names)) == expected


@pytest.mark.parametrize("row", ["  0.45 \t 1234.5 \r\n", '45%,"1,234.5"\n'])
def test_large_files_in_these_forms_are_read_in_bulk(monkeypatch, row):
    monkeypatch.setattr(delimited, "BULK_BYTES", 0)
    monkeypatch.delattr(delimited, "text_columns")
    monkeypatch.delattr("gtml_cli.inputs.tables.table.exact_number")
    assert as_lists(read(row * 50)) == {"1": [0.45] * 50, "2": [1234.5] * 50}


def test_an_empty_last_column_is_noted():
    assert read("1,2,\n3,4,\n").table.notes == ["Skipped 1 empty column at the right of t."]


def workbook(**cells):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for place, cell in cells.items():
        book.active[place] = cell
    book.save(stream)
    return stream.getvalue()


def parquet_file(column):
    stream = io.BytesIO()
    parquet.write_table(pa.table({"a": column}), stream, store_schema=False)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: "1,2\n3,4\n".encode("utf-16-le"), "save it as UTF-8"),
        (lambda: "1,2\n3,4\n".encode("utf-16-be"), "save it as UTF-8"),
        (lambda: workbook(A1=1, XFD1048576=2), "column XFD and row 1,048,576"),
        (lambda: workbook(A1=1, A2="#DIV/0!", A3=2), "line 2: in column 1, '#DIV/0!'"),
        (lambda: workbook(**{f"A{n}": f"{n}" + "x" * 32000 for n in range(1, 99)}), "unpack it"),
        (lambda: parquet_file(np.zeros(10**6, np.int8)), "unpack it"),
        (lambda: gzip.compress(b"0" * 10**7), "unpack it"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(gtml, write, monkeypatch, content, words):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.UNPACKED_BYTES._replace(most=10**6))
    assert words in gtml.error("solve", write("m.dat", content()))


def test_a_long_label_in_every_row_of_parquet_is_held_once():
    codes = pa.array([0] * 2000 + [None], pa.int32())
    content = parquet_file(pa.DictionaryArray.from_arrays(codes, ["x" * 10**5, "unused"]))
    with io.BytesIO(content) as stream:
        assert _opened(stream).read().nbytes < 10**6
    assert read(content).coded("a").counts() == {"x" * 10**5: 2000, "": 1}
