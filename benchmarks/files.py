"""Writes an input of the whole-process timings: `python -m benchmarks.files PATH SEED`.

A name such as `load-1e5x50.csv` gives the kind of table, its rows and columns, and the format.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

from benchmarks.boosting import labelled_table
from benchmarks.learning import forecast_table


def named(table, outcomes=None):
    columns = {f"e{number}": column for number, column in enumerate(table.T)}
    return columns if outcomes is None else columns | {"y": outcomes}


def game(rng, height, width):
    return named(rng.random((height, width)))


def load(rng, height, width):
    return named(*(part.round(4) for part in forecast_table(height, rng, width)))


def sleepy(rng, height, width):
    forecasts, outcomes = forecast_table(height, rng, width)
    forecasts[:, 1:][rng.random((height, width - 1)) < 0.2] = np.nan
    return named(forecasts.round(4), outcomes.round(4))


def chances(rng, height, width):
    forecasts, outcomes = forecast_table(height, rng, width)
    return named((1 / (1 + np.exp(20 - forecasts))).clip(0.01, 0.99).round(4), 1 * (outcomes > 20))


def votes(rng, height, width):
    return named(*(1 * (part > 20) for part in forecast_table(height, rng, width)))


def mail(rng, height, width):
    words = rng.choice(["see", "link", "NOW", "the", "OFFER", "dear"], (height, width))
    senders = [f"s{number}" for number in rng.integers(0, 9, height)]
    spam = (words == "link").any(axis=1) ^ (rng.random(height) < 0.1)
    return {"sender": senders, "message": list(map(" ".join, words)), "y": 1 * spam}


def draws(rng, height, width):
    counts = {"flips": rng.integers(0, 2, height), "tries": rng.geometric(0.4, height)}
    return counts | {"sizes": rng.uniform(0.1, 9, height).round(4)}


def labelled(rng, height, width):
    table, labels = labelled_table(height, rng, width)
    return named(table.round(4), labels)


def classes(rng, height, width):
    table = rng.normal(size=(height, width))
    return named(table.round(4), (table[:, :5] + rng.normal(0, 0.3, (height, 5))).argmax(axis=1))


def grid(rng, points, observations):
    side = round(points**0.5)
    axes = {"m": {"from": -2, "to": 2, "steps": side}, "s": {"from": 0.5, "to": 2, "steps": side}}
    return {
        "parameters": axes,
        "model": "normal(m, s)",
        "data": rng.normal(size=observations).tolist(),
    }


def save(path, columns):
    if path.suffix == ".json":
        path.write_text(json.dumps(columns))
    elif path.suffix == ".npy":
        np.save(path, np.column_stack([*columns.values()]))
    elif path.suffix == ".yaml":
        rows = np.column_stack([*columns.values()]).tolist()
        path.write_text("payoffs:\n" + "".join(f"  - {row}\n" for row in rows))
    elif path.suffix == ".xlsx":
        from openpyxl import Workbook

        sheet = (book := Workbook(write_only=True)).create_sheet()
        for row in [[*columns], *np.column_stack([*columns.values()]).tolist()]:
            sheet.append(row)
        book.save(path)
    else:
        table = pa.table(
            {name: pa.array(cells, from_pandas=True) for name, cells in columns.items()}
        )
        if path.suffix == ".parquet":
            return parquet.write_table(table, path)
        with pa.output_stream(path) as stream:  # which packs a .gz
            csv.write_csv(table, stream, csv.WriteOptions(quoting_style="none"))
    return None


if __name__ == "__main__":
    path, rng = Path(sys.argv[1]), np.random.default_rng(int(sys.argv[2]))
    kind, size = path.name.partition(".")[0].split("-")
    save(path, globals()[kind](rng, *(int(float(count)) for count in size.split("x"))))
