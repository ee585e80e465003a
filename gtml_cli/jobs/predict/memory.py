"""Carrying a learner from run to run: what a state adds to a run, and what a run leaves in it."""

import dataclasses
import math
from pathlib import Path
from typing import Any

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.forecasting.newcomers import admit
from gtml_cli.engines.forecasting.scores import Totals
from gtml_cli.engines.weights import Weights, from_masses
from gtml_cli.errors import InputError, counted, quoted
from gtml_cli.inputs.functions import is_text
from gtml_cli.inputs.source import Source
from gtml_cli.inputs.tables.columns import Columns, Values
from gtml_cli.inputs.tables.records import name_key
from gtml_cli.jobs.predict.index import index_keys
from gtml_cli.jobs.predict.pending import pending_rows, with_late_outcomes, with_pending
from gtml_cli.jobs.predict.series import Series
from gtml_cli.jobs.predict.setup import Setup, are_labels
from gtml_cli.jobs.predict.stored import STATE, TAKEN_OVER, KindOfValues, Stored
from gtml_cli.specs.predict import PredictSpec


class Memory:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.stored = STATE.read(Source(str(path), path)) if path.exists() else None
        self.has_grown = bool(self.stored and self.stored.has_grown)

    @property
    def known(self) -> tuple[list[str], bool]:
        """The experts so far, and whether their labels are text."""
        stored = self.stored
        if stored is None:
            return [], False
        return stored.experts, stored.values == "text" and not stored.settings["hypotheses"]

    def resolved(self, spec: PredictSpec) -> PredictSpec:
        """The spec with the state's settings. One that it states otherwise is an error."""
        if self.stored is None:
            return spec
        kept, stated = self.stored.settings, _settings(spec)
        if not stated.keys() <= kept.keys():
            raise STATE.damaged(str(self._path))
        for name in sorted(spec.model_fields_set & stated.keys() | {"hypotheses"}):
            if not _agree(name, stated, kept):
                found = f"{name} is {stated[name]} here, but {self._path} has {kept[name]}"
                raise InputError(f"{found}; drop it, or start another state", key=(name,))
        taken_over = {name: kept[name] for name in TAKEN_OVER}
        kind = self.stored.index_kind
        dates = spec.dates or (kind if kind in ("dmy", "mdy") else None)
        return spec.model_copy(update=taken_over | {"prior": "uniform", "dates": dates})

    def merged(self, spec: PredictSpec, series: Series, columns: Columns) -> Series:
        """The rows still to learn: the state's own and the new ones, by index."""
        stored, name = self.stored, columns.name_of(str(spec.index))
        kind = stored.index_kind if stored else None
        keys, self._index_kind = index_keys(columns, name, spec.dates)
        if kind and (kind == "numbers") != (self._index_kind == "numbers"):
            raise columns.error(f"the index is of another kind than in {self._path}", 0, name)
        if (out_of_order := np.diff(keys) <= 0).any():
            problem = "the index does not increase; sort the rows, and keep one for each index"
            raise columns.error(problem, int(out_of_order.argmax()) + 1, name)
        if stored is not None:
            known = {name_key(name): name for name in stored.experts}
            spelt = {
                n if n in stored.experts else known.get(name_key(n), n): v
                for n, v in series.experts.items()
            }
            series = dataclasses.replace(series, experts=spelt)
            if new := [name for name in spelt if name not in stored.experts]:
                self.has_grown = True
                series.notes.append(f"New, and asleep until now: {', '.join(map(quoted, new))}.")
            if stored.last_key is not None and (old := int((keys <= stored.last_key).sum())):
                skipped = f"Skipped {counted(old, 'row')} up to {columns.cells(name)[old - 1]}"
                series.notes.append(f"{skipped}: the state has learned that far, or further.")
            series, keys = with_pending(stored, series, keys)
            series = with_late_outcomes(series, keys, spec.dates)
        self._series, self._keys = series, keys
        self._values = self._kind_of_values(spec, [*series.experts.values(), series.outcomes])
        return series

    def _kind_of_values(self, spec: PredictSpec, columns: list[Values]) -> KindOfValues:
        so_far = self.stored.values if self.stored else "numbers" if spec.loss else None
        if so_far == "text" or any(map(is_text, columns)):
            return "text"
        if so_far == "guessed" and not are_labels(columns):
            found = "this state began on rows of only 0 and 1, and took them as labels"
            raise InputError(f"{found}; remove it, and start again with --loss", str(self._path))
        return so_far or ("guessed" if are_labels(columns) else "numbers")

    def restored(self, setup: Setup) -> tuple[Any, Totals]:
        """The rule's state and the totals. It gives `setup` the state's prior."""
        (rule, tuning), stored = setup.forecaster.learner, self.stored
        self._prior = tuning.prior.shares.tolist()
        if stored is None:
            return rule.init(tuning), Totals.zero(len(setup.names))
        added = len(setup.names) - len(stored.experts)
        self._prior = [*stored.prior, *[sum(stored.prior) / len(stored.prior)] * added]
        learner = setup.forecaster.learner._replace(
            tuning=tuning._replace(prior=from_masses(self._prior))
        )
        setup.forecaster = setup.forecaster._replace(learner=learner)
        try:
            state = rule.init(tuning._replace(prior=from_masses(stored.prior)))
            state = type(state)(**_like(state._asdict(), stored.rule))
            totals = Totals(**_like(vars(Totals.zero(len(stored.experts))), stored.totals))
        except KeyError, ValueError, TypeError:
            raise STATE.damaged(str(self._path)) from None
        return admit(learner, state, totals, added) if added else (state, totals)

    def saved(self, setup: Setup, learned: int, state: Any, totals: Totals) -> bytes:
        """The state after the first `learned` rows, which all have outcomes."""
        stored = self.stored
        settings = _settings(setup.spec)
        if stored is not None:
            formulas = {**(stored.settings["hypotheses"] or {}), **(setup.spec.hypotheses or {})}
            settings = stored.settings | {"hypotheses": formulas or None}
        last_key = (
            float(self._keys[learned - 1]) if learned else stored.last_key if stored else None
        )
        return STATE.as_bytes(
            Stored(
                settings=settings,
                experts=setup.names,
                prior=self._prior,
                index_kind=self._index_kind,
                last_key=last_key,
                unit=setup.forecaster.unit if totals.fed_losses.any() or totals.loss else None,
                extremes=setup.extremes,
                has_grown=self.has_grown,
                values=self._values,
                rule={
                    name: np.asarray(part, float).tolist() for name, part in state._asdict().items()
                },
                totals={
                    name: np.asarray(part, float).tolist() for name, part in vars(totals).items()
                },
                pending=pending_rows(self._series, self._keys, learned),
            )
        )


def _settings(spec: PredictSpec) -> dict[str, Any]:
    plain = spec.settings()
    stated = {name: getattr(spec, name) for name in (*TAKEN_OVER, "hypotheses")}
    return stated | {"prior": plain.get("prior"), "target": spec.target and name_key(spec.target)}


def _agree(name: str, stated: dict[str, Any], kept: dict[str, Any]) -> bool:
    if name == "hypotheses":  # one may be added or left out, but not changed
        ours, theirs = stated[name] or {}, kept[name] or {}
        return bool(ours) == bool(theirs) and all(theirs.get(n, f) == f for n, f in ours.items())
    if name in ("beta", "eta"):
        rates = [s["eta"] if s["beta"] == "auto" else -math.log(s["beta"]) for s in (stated, kept)]
        return rates[0] == rates[1] or ("auto" not in rates and math.isclose(*rates, rel_tol=1e-12))
    return bool(stated[name] == kept[name] or (name == "target" and kept[name] is None))


def _like(fresh: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """Stored numbers, with the types and shapes of a fresh set."""
    found: dict[str, Any] = {}
    for name, part in fresh.items():
        numbers: Floats = np.array(stored[name], np.float64)
        if numbers.shape != np.shape(part) or (isinstance(part, int) and not 0 <= numbers < 2**63):
            raise ValueError(name)
        if isinstance(part, Weights):
            found[name] = Weights(*numbers)
        else:
            found[name] = numbers.astype(part.dtype) if numbers.ndim else type(part)(numbers)
    return found
