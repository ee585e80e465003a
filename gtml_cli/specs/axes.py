"""One more layer for a batch: the swept keys, each set to one of its values."""

import copy
import functools
import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self, get_args

from gtml_cli.errors import InputError, quoted, suggestion, under
from gtml_cli.inputs.documents import read_documents
from gtml_cli.inputs.source import Source
from gtml_cli.specs.assembly import Assembly, key_path
from gtml_cli.specs.base import Spec
from gtml_cli.specs.sweep import SWEEP, swept_values

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_UNFIT_FOR_A_NAME = re.compile(r"[^\w.+-]+")


class Axis(NamedTuple):
    key: str
    path: tuple[str, ...]
    values: Sequence[Any]
    is_flag: bool

    @property
    def label(self) -> str:
        return f"--sweep {self.key}" if self.is_flag else f"sweep {self.key}"


def axes_from_flags(flags: Sequence[str]) -> list[Axis]:
    axes: dict[tuple[str, ...], Axis] = {}
    for flag in flags:
        key, equals, text = (part.strip() for part in flag.partition("="))
        if not (equals and key and key.isprintable()):
            raise InputError(f"--sweep takes key=a,b,c, not {quoted(flag)}")
        if (path := key_path(key)) in axes:
            raise InputError(f"--sweep {key} is given twice; list its values in one")
        try:
            value = read_documents(text, None)[0].data if text.startswith(("[", "{")) else text
            axes[path] = Axis(key, path, swept_values(value), True)
        except InputError as error:
            raise InputError(f"--sweep {key}: {error.message}") from None
    return list(axes.values())


@functools.cache
def _path_keys(model: type[Spec]) -> dict[str, bool]:
    """Each key that may name a file, and whether a run writes that file."""
    return {
        name: Path in get_args(field.annotation)
        for name, field in model.model_fields.items()
        if model.kind_of(name).is_path
    }


class SweptAssembly(Assembly):
    def take_axes(self, from_flags: Sequence[Axis]) -> list[Axis]:
        """The spec's own sweep, less the keys that the command line sets, then the flags'."""
        sweep = self._values.pop("sweep", None)
        with under("sweep"):
            own = {} if sweep is None else SWEEP.parse(sweep)
        axes = [Axis(key, key_path(key), values, False) for key, values in own.items()]
        by_path = {axis.path: axis for axis in axes if axis.path not in self._overrides}
        axes = list((by_path | {axis.path: axis for axis in from_flags}).values())
        self._in_spec = {axis.label: ("sweep", axis.key) for axis in axes if not axis.is_flag}
        return axes

    def check_names(self, axes: Sequence[Axis]) -> None:
        """A slip that every run would share gets one message."""
        for axis in axes:
            name, key = axis.path[0], self._in_spec.get(axis.label, ())
            if name in ("command", "sweep"):
                problem = f"{name} cannot be swept; write a document for each"
                raise InputError(f"{axis.label}: {problem}", key=key)
            if name not in self._model.model_fields:
                raise InputError(f"{axis.label}: {self._unknown_key(name)}", key=key)
        self.refuse_unknown_keys()
        self._fill_in_outputs({axis.key: "" for axis in axes}, dict(self._values))

    def at_point(self, axes: Sequence[Axis], point: Sequence[Any], texts: dict[str, str]) -> Self:
        varied = copy.copy(self)
        varied._values, varied._overrides = dict(self._values), dict(self._overrides)
        try:
            for axis, value in zip(axes, point, strict=True):
                with under(*self._in_spec.get(axis.label, ())):
                    varied._override(axis.path, value, axis.label)
            varied._fill_in_outputs(texts, varied._values)
        except InputError as error:
            raise varied.locate(error) from None
        return varied

    def files_depend_on(self, axes: Sequence[Axis]) -> bool:
        """Whether each run has to be asked for its files: it writes one, or a path is swept."""
        keys = _path_keys(self._model)
        writes = any(is_output and self._values.get(name) for name, is_output in keys.items())
        return writes or any(axis.path[0] in keys for axis in axes)

    def files(self) -> dict[str, Source | Path]:
        """What the run would read and write, at far less cost than building its Spec."""
        folders, files = self._folders(), {}
        for name in _path_keys(self._model):
            if isinstance(value := self._values.get(name), str):
                try:
                    files[name] = self._model.kind_of(name).parse(value, folders.get(name, Path()))
                except InputError:
                    continue  # the run will say so
        return {name: file for name, file in files.items() if isinstance(file, Source | Path)}

    def fingerprint(self, axes: Sequence[Axis]) -> str:
        """Changes with the spec's meaning, but not with its comments, or the values swept."""
        given = {name for name, *_ in [*self._overrides, *(a.path for a in axes if a.is_flag)]}
        from_here = sorted(given & _path_keys(self._model).keys())
        meaning = ascii((self._model.name, sorted(self._values.items()), from_here))
        return hashlib.sha256(meaning.encode()).hexdigest()

    def _fill_in_outputs(self, texts: Mapping[str, str], values: dict[str, Any]) -> None:
        def swept_value(placeholder: re.Match[str]) -> str:
            if (key := placeholder[1]) not in texts:
                cure = suggestion(key, texts) if texts else "sweep it, or rename the file"
                raise InputError(f"{placeholder[0]} is not a swept key; {cure}")
            return _UNFIT_FOR_A_NAME.sub("_", texts[key])

        for name, is_output in _path_keys(self._model).items():
            if is_output and isinstance(path := values.get(name), str):
                with under(name):
                    if path == "-":
                        raise InputError(f"a run's {name} cannot go to stdout; name a file")
                    values[name] = _PLACEHOLDER.sub(swept_value, path)
