"""A distribution in a spec, laid over the labels that it refers to."""

from fractions import Fraction

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.errors import InputError, counted, quoted, suggestion, under
from gtml_cli.report import number_text
from gtml_cli.specs.values import Weights


class Outcomes:
    """The things to distribute over. Notes about normalising go to `notes`."""

    def __init__(self, labels: list[str], noun: str, notes: list[str]) -> None:
        self._places = {label: place for place, label in enumerate(labels)}
        self._noun = noun
        self._notes = notes

    def distribution(
        self, weights: Weights, name: str, other_names: tuple[str, ...] = ()
    ) -> Floats:
        """From a list, a mapping by label, a single label, or `uniform`."""
        count = len(self._places)
        if weights == "uniform" and weights not in self._places:
            return np.full(count, 1 / count)
        if isinstance(weights, str):
            by_place = {self._place(weights, other_names): Fraction(1)}
        elif isinstance(weights, dict):
            by_place = {self._place(label): weight for label, weight in weights.items()}
        elif len(weights) == count:
            by_place = dict(enumerate(weights))
        else:
            found = f"{name} has {counted(len(weights), 'weight')}"
            raise InputError(f"{found} for {counted(count, self._noun)}; give one each")

        mass = sum(by_place.values())
        if min(by_place.values(), default=0) < 0:
            raise InputError(f"a weight of {name} is negative; make it 0 or more")
        if mass == 0:
            raise InputError(f"the weights of {name} are all 0; make one positive")
        total = number_text(sum(map(float, by_place.values())), 12)
        if total != "1" and not any(
            note.startswith(f"The weights of {name} ") for note in self._notes
        ):
            self._notes.append(f"The weights of {name} summed to {total}, and were normalised.")
        shares = np.zeros(count)
        shares[list(by_place)] = [float(weight / mass) for weight in by_place.values()]
        return shares

    def prior(self, weights: Weights) -> Floats:
        with under("prior"):
            return self.distribution(weights, "the prior", ("uniform",))

    def _place(self, label: str, other_names: tuple[str, ...] = ()) -> int:
        if label not in self._places:
            hint = suggestion(label, [*other_names, *self._places])
            raise InputError(f"no {self._noun} is called {quoted(label)}; {hint}")
        return self._places[label]
