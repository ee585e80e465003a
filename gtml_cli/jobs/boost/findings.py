"""What a finished run shows, worked out from its trees on the rows as they were read."""

from typing import Any

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.boosting.algorithms import majority_rounds
from gtml_cli.engines.boosting.bins import Examples
from gtml_cli.engines.boosting.boost import Booster, Round
from gtml_cli.engines.boosting.scores import Jury, predictions
from gtml_cli.errors import quoted
from gtml_cli.jobs.classifier.design import Design
from gtml_cli.report import Check, Labelled, heaviest
from gtml_cli.specs.boost import BoostSpec

_HARDEST = 10


class Findings:
    def __init__(
        self, design: Design, train: Examples, rounds: list[Round], booster: Booster
    ) -> None:
        self.design, self.rounds, self.booster, self._train = design, rounds, booster, train
        self.trees = [each.tree for each in rounds]
        jury = Jury(self.trees, train.classes)
        scores = jury.scores(train.columns, len(train.labels))
        self._predicted = predictions(scores)
        self._error = int(np.count_nonzero(self._predicted != train.labels)) / len(scores)
        self.margins = jury.margins(scores, train.labels)

    def fields(self, row_numbers: Indices) -> dict[str, Any]:
        train, classes = self._train, self.design.classes
        weights = self.booster.sample.row_weights()
        return {
            "rounds": len(self.rounds),
            "stopped": self.booster.stopped,
            "classes": classes,
            "train_rows": len(train.labels),
            "train_error": self._error,
            "error_bound": self.rounds[-1].error_bound if self.rounds else train.classes / 2,
            **self.tested(train, self._predicted, None),
            "min_margin": float(self.margins.min()) + 0.0,
            "importance": Labelled(list(self.design.features), self._importance()),
            "hardest": [
                {
                    "row": int(row_numbers[row]) + 1,
                    "label": classes[train.labels[row]],
                    "prediction": classes[self._predicted[row]],
                    "weight": float(weights[row]),
                }
                for row in heaviest(weights, _HARDEST)
            ],
        }

    def tested(self, rows: Examples, predicted: Indices, error: float | None) -> dict[str, Any]:
        classes, is_known = self.design.classes, rows.labels >= 0
        pairs = (rows.labels * len(classes) + predicted)[is_known]
        counts = np.bincount(pairs, minlength=len(classes) ** 2).reshape(len(classes), -1).tolist()
        return {
            "test_rows": None if error is None else len(predicted),
            "test_error": error,
            "confusion": {
                label: dict(zip(classes, row, strict=True))
                for label, row in zip(classes, counts, strict=True)
            },
        }

    def checks(self, spec: BoostSpec) -> list[Check]:
        if not self.rounds:
            return []
        # Training sees only bins, so this shows that the thresholds say the same.
        gap = abs(self._error - self.rounds[-1].train_error)
        checks = [Check("drift of the model from its training", gap, 0.0, gap == 0)]
        if spec.algorithm == "majority":
            needed = majority_rounds(spec.edge, spec.epsilon, self._train.classes)
            if len(self.rounds) >= needed or self.booster.stopped == "perfect":
                holds = self._error <= spec.epsilon
                checks.append(Check("error of the majority", self._error, spec.epsilon, holds))
        return checks

    def notes(self, spec: BoostSpec) -> list[str]:
        bins, names = self.booster.bins, list(self.design.features)

        def listed(places: list[int]) -> str:
            more = f" and {len(places) - 3:,} more" * (len(places) > 3)
            return (
                "column"
                + "s" * (len(places) > 1)
                + " "
                + ", ".join(quoted(names[place]) for place in places[:3])
                + more
            )

        notes = []
        if bins.merged and spec.bins is None:
            which = listed(bins.merged)
            notes.append(
                f"Thresholds were tried only between bins in {which}; --bins all is exact."
            )
        if bins.pooled:
            cause = "Rare categories could only memorise their rows, so they count as missing"
            notes.append(f"{cause} in {listed(bins.pooled)}.")
        return notes

    def _importance(self) -> Floats:
        gains = np.zeros(len(self.design.features))
        for tree in self.trees:
            for branch in tree.branches():
                gains[branch.split.column] += branch.gain
        shares: Floats = gains / (gains.sum() or 1.0)
        return shares
