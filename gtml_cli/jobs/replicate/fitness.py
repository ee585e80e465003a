"""A spec's fitness formulas, as one function of the shares."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.errors import InputError, counted, quoted, suggestion, under
from gtml_cli.inputs.formulas import Formula
from gtml_cli.inputs.matrix import distinct_labels
from gtml_cli.inputs.parameters import Parameters
from gtml_cli.specs.replicate import ReplicateSpec


def fitness_function(
    spec: ReplicateSpec, parameters: Parameters
) -> tuple[list[str], Callable[[Floats], Floats]]:
    """The types, and their fitnesses before the background, in a state or a block of states."""
    labels, texts = _formulas_by_type(spec)
    for name in parameters.values.keys() & set(labels):
        message = f"{quoted(name)} is both a type and a parameter; rename one"
        raise InputError(message, key=("parameters", name))
    constants = {name: float(value) for name, value in parameters.values.items()}
    aliases = {f"x{place + 1}": place for place in range(len(labels))}
    places = {name: place for name, place in aliases.items() if name not in constants}
    places |= {label: place for place, label in enumerate(labels)}

    def scope_of(shares: Any) -> dict[str, Any]:
        return constants | {name: shares[place] for name, place in places.items()}

    formulas = []
    for key, text in texts.items():
        with under("fitness", key):
            formulas.append(Formula(text))
            formulas[-1].numbers(scope_of(np.full((len(labels), 1), 1 / len(labels))))
        parameters.used |= formulas[-1].names
    places = {name: places[name] for f in formulas for name in f.names if name in places}

    def fitness(shares: Floats) -> Floats:
        values = np.empty_like(shares)
        if shares.ndim == 1:
            scope = scope_of(shares.tolist())
            try:
                values[:] = [formula(scope) for formula in formulas]
            except InputError:  # columns give NaN or infinity, which the caller can place in time
                return fitness(shares[None]).ravel()
        else:
            scope = scope_of(shares.T)
            for place, formula in enumerate(formulas):
                values[:, place] = formula.numbers(scope)
        return values

    return labels, fitness


def _formulas_by_type(spec: ReplicateSpec) -> tuple[list[str], dict[Any, str]]:
    """The formulas in the types' order, under their keys in the spec."""
    assert spec.fitness is not None
    if spec.types and len(spec.types) != len(spec.fitness):
        found = f"fitness has {counted(len(spec.fitness), 'formula')}"
        message = f"{found} for {counted(len(spec.types), 'type')}; give one each"
        raise InputError(message, key=("fitness",))
    if isinstance(spec.fitness, list):
        return distinct_labels(spec.types, len(spec.fitness)), dict(enumerate(spec.fitness))
    labels = spec.types or list(spec.fitness)
    for name in spec.fitness:
        if name not in labels:
            message = f"no type is called {quoted(name)}; {suggestion(name, labels)}"
            raise InputError(message, key=("fitness", name))
    return labels, {label: spec.fitness[label] for label in labels}
