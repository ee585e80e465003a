"""`gtml classify`: a saved model's prediction for each row of a table."""

import numpy as np

from gtml_cli.engines.blocks import ahead_of_time
from gtml_cli.engines.boosting.scores import Jury, predictions
from gtml_cli.errors import InputError, counted
from gtml_cli.inputs.matrix import distinct_labels
from gtml_cli.inputs.source import origin
from gtml_cli.inputs.tables.coded import Coded
from gtml_cli.jobs.checks import SimplexCheck
from gtml_cli.jobs.classifier.design import features_of, load_like
from gtml_cli.jobs.classifier.model import MODEL, read_model
from gtml_cli.jobs.recorder import Recorder
from gtml_cli.report import Labelled, OnBlock, Report, Shares, SideBySide, Steps
from gtml_cli.specs.classify import ClassifySpec

_BLOCK_CELLS = 2**18


def run(spec: ClassifySpec, on_block: OnBlock) -> Report:
    assert spec.model is not None
    algorithm, design, trees = read_model(spec.model)
    notes: list[str] = []
    columns = load_like(design, spec, "data", notes)
    try:
        features = features_of(design, columns, notes)
    except InputError as error:
        if error.key[:1] == ("hypotheses",):  # they worked on columns like these in training
            raise MODEL.damaged(spec.model.name) from None
        raise
    copied = [name for name in design.ignore if name in columns]
    cells = [Coded.of(columns.cells(name)).as_array() for name in copied]
    own = ["prediction", *(f"p_{label}" for label in design.classes)]
    names = [*distinct_labels([*own, *copied], 0)[len(own) :], *own]

    height, classes = columns.table.height, np.array(design.classes, dtype=object)
    jury, size = Jury(trees, len(classes)), _BLOCK_CELLS // len(classes)
    blocks = (slice(start, min(start + size, height)) for start in range(0, height, size))
    scored = (
        jury.scores([each[rows] for each in features], rows.stop - rows.start) for rows in blocks
    )
    recorder = Recorder(spec.points, height, len(names), on_block)
    simplex, counts, done = SimplexCheck(), np.zeros(len(classes)), 0
    for scores in ahead_of_time(scored):
        chances = jury.vote_shares(scores) if algorithm == "majority" else jury.chances(scores)
        predicted, rows = predictions(scores), slice(done, done := done + len(scores))
        simplex.add(chances)
        counts += np.bincount(predicted, minlength=len(classes))
        values = [*(column[rows] for column in cells), classes[predicted], *chances.T]
        recorder.add(Steps(dict(zip(names, values, strict=True)), height))

    shares = Labelled(design.classes, counts / height)
    return Report(
        title=spec.title or "",
        subject=f"{counted(height, 'row')}{origin(spec.data)}",
        fields={"rows": height, "classes": design.classes, "predicted": shares},
        checks=[simplex.result()],
        notes=notes,
        sections=[SideBySide([Shares("class", design.classes, {"predicted": shares.values})])],
        panels=[],
        trajectory=recorder.trajectory(),
    )
