"""A Spec from its layers: the file, then `--set`, then flags. Errors name the one at fault."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gtml_cli import limits
from gtml_cli.errors import InputError, KeyPath, quoted, suggestion
from gtml_cli.inputs.documents import Document, read_documents
from gtml_cli.inputs.source import Source, decode
from gtml_cli.specs.base import Spec
from gtml_cli.specs.values import keyword

SPEC_SUFFIXES = {".yaml", ".yml", ".json"}
_SNIFFED_BYTES = 4096


def spec_documents(source: Source) -> list[Document]:
    content = source.content()
    limits.SPEC_BYTES.enforce(content.size, source.name)
    if documents := read_documents(decode(content.read(), source.name), source.name):
        return documents
    raise InputError("this spec is empty; `gtml examples` has some to copy", source.name, 1)


def key_path(text: str) -> tuple[str, ...]:
    """The parts of `a.b` or `a[0]`."""
    name, *parts = re.sub(r"\[(\d+)\]", r".\1", text.strip()).split(".")
    return (name.replace("-", "_"), *parts)


class Assembly:
    def __init__(self, model: type[Spec]) -> None:
        self.spec_file: Source | None = None
        self._model = model
        self._values: dict[str, Any] = {}
        self._document: Document | None = None
        self._overrides: dict[KeyPath, str] = {}  # to how the user wrote each
        self._in_spec: dict[str, KeyPath] = {}  # overrides that the spec's own sweep makes
        self._folder = Path()

    def add_file(self, source: Source) -> None:
        """A spec, or a bare data file for the command's main key."""
        if not self._is_spec(source):
            path = os.path.join(os.curdir, source.path) if source.path else "-"  # never a number
            self._override((self._model.main_key,), path, "FILE")
            return
        first, *others = spec_documents(source)
        if others:
            problem = "a second document starts here; use gtml run, or keep one a file"
            raise InputError(problem, source.name, others[0].line_of(()))
        self.add_document(source, first)

    def add_document(self, source: Source, document: Document) -> None:
        self.spec_file = source
        if source.path is not None and source.path.is_file():
            self._folder = source.path.parent
        if isinstance(document.data, str):
            raise InputError(
                "a spec is made of `key: value` lines", source.name, document.line_of(())
            )
        self._document = document
        is_bare = isinstance(document.data, list)
        self._values = {self._model.main_key: document.data} if is_bare else dict(document.data)
        command = self._values.get("command")
        if isinstance(command, str) and keyword(command) != self._model.name:
            self._values.pop("expect", None)  # they are about another command's result

    def add_changes(self, assignments: Sequence[str], flags: Mapping[str, Any]) -> None:
        for assignment in assignments:
            self.add_assignment(assignment)
        for name, value in flags.items():
            self.add_flag(name, value)

    def add_assignment(self, assignment: str) -> None:
        """`a.b=value`. A list's items count from 0, and null removes a key."""
        key, equals, text = assignment.partition("=")
        path, label = key_path(key), f"--set {key}"
        if not (equals and path[0]):
            raise InputError(f"--set takes key=value, not {quoted(assignment)}")
        value = None if text in ("", "null") else self._parsed(path[0], text, label)
        self._override(path, value, label)

    def add_flag(self, name: str, value: str | bool | list[str]) -> None:
        label = name.upper() if name in self._model.arguments else "--" + name.replace("_", "-")
        if self._overrides.get((name,)) == "FILE":
            raise InputError(f"{label} and the data file both give {name}; keep one")
        if isinstance(value, list):  # assertions add up: a flag must not silence the spec's own
            earlier = self._values.get(name) or []
            kept = earlier if isinstance(earlier, list) else [earlier]
            self._values[name] = [*kept, *value]
            self._overrides |= {
                (name, str(i)): label for i in range(len(kept), len(kept) + len(value))
            }
        else:
            self._override((name,), self._parsed(name, str(value), label), label)

    def refuse_unknown_keys(self) -> None:
        for name in self._values:
            if name not in self._model.model_fields:
                raise InputError(self._unknown_key(name), key=(name,))

    def build(self) -> Spec:
        """Raises errors that name a key; `locate` gives them their place."""
        if self._values.get("sweep") is not None:
            cure = "give this spec to gtml run, or pass --set sweep=null for a single run"
            raise InputError(f"a sweep is many runs; {cure}", key=("sweep",))
        self.refuse_unknown_keys()
        values = {name: value for name, value in self._values.items() if value is not None}
        try:
            return self._model.model_validate(values, context=self._folders())
        except InputError as error:
            if error.key and str(error.key[0]) not in error.message:
                error.message = f"{error.key[0]}: {error.message}"
            raise

    def locate(self, error: InputError) -> InputError:
        if error.file is not None or not error.key:
            return error
        path = tuple(map(str, error.key))
        for changed, label in reversed(self._overrides.items()):
            if path[: len(changed)] == changed or (
                path == changed[: len(path)] and not self._document
            ):
                if label in self._in_spec:
                    return self.locate(InputError(error.message, key=self._in_spec[label]))
                message = error.message.removeprefix(f"{path[0]}: ")
                return InputError(message if label == "FILE" else f"{label}: {message}")
        if self.spec_file is None or self._document is None:
            return error
        key = error.key[isinstance(self._document.data, list) :]
        return InputError(error.message, self.spec_file.name, self._document.line_of(key))

    def _is_spec(self, source: Source) -> bool:
        suffixes = Path(source.name.lower().removesuffix(".gz")).suffix
        if source.path is not None and suffixes:
            return suffixes in SPEC_SUFFIXES
        # Only ASCII marks matter here, so the bytes without their zeros do for any encoding.
        head = source.read()[:_SNIFFED_BYTES].replace(b"\0", b"").decode("ascii", "ignore")
        keys = "|".join(self._model.model_fields)
        starts_as_yaml = r"\A(\s*#.*\n)*\s*(---|\{|\[\s*\[|- *\[|\w+:\s*(\[|\n\s*-))"
        return re.search(rf"{starts_as_yaml}|^\s*({keys}):(\s|$)", head, re.MULTILINE) is not None

    def _parsed(self, name: str, text: str, label: str) -> Any:
        nested = name in self._model.model_fields and self._model.kind_of(name).nested
        if not (nested and text.lstrip().startswith(("[", "{"))):
            return text
        try:
            return read_documents(text, None)[0].data
        except InputError as error:
            raise InputError(f"{label}: {error.message}") from None

    def _override(self, path: tuple[str, ...], value: Any, label: str) -> None:
        if path[0] in self._model.synonyms:
            for name in self._model.synonyms:
                earlier = self._overrides.get((name,), "")
                if not earlier or earlier.startswith("--set") != label.startswith("--set"):
                    self._values.pop(name, None)
        self._values = _replaced(self._values, path, value, label)
        self._overrides.pop(path, None)
        self._overrides[path] = label

    def _folders(self) -> Mapping[str, Path]:
        """A path from the spec is relative to the spec, and any other to the working directory."""
        given = {path for path, label in self._overrides.items() if label not in self._in_spec}
        return {name: self._folder for name in self._values if (name,) not in given}

    def _unknown_key(self, name: str) -> str:
        meant_for = keyword(str(self._values.get("command") or self._model.name))
        if meant_for != self._model.name:
            return (
                f"{self._model.name} has no key {quoted(name)}; this spec is for gtml {meant_for}"
            )
        return f"unknown key {quoted(name)}; {suggestion(name, self._model.model_fields)}"


def _replaced(holder: Any, path: tuple[str, ...], value: Any, label: str) -> Any:
    if not path:
        return value
    part, rest = path[0], path[1:]
    if isinstance(holder, list):
        if not (part.isdecimal() and len(part) < 10 and int(part) < len(holder)):
            raise InputError(
                f"{label}: this list has items 0 to {len(holder) - 1}, not {quoted(part)}"
            )
        place = int(part)
        return [*holder[:place], _replaced(holder[place], rest, value, label), *holder[place + 1 :]]
    limits.YAML_DEPTH.enforce(len(path))
    mapping = dict(holder) if isinstance(holder, dict) else {}
    mapping[part] = _replaced(mapping.get(part), rest, value, label)
    return mapping
