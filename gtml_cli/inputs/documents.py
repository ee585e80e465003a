"""YAML and JSON as plain data. Scalars stay text, so `no`, `010` and `1e-3` arrive as typed."""

import json
import re
from dataclasses import dataclass
from typing import Any

import yaml

from gtml_cli import limits
from gtml_cli.errors import InputError, KeyPath, quoted

_NULLS = ("", "~", "null", "Null", "NULL")
_SURROGATE_PAIR = re.compile(r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)


@dataclass(frozen=True)
class Document:
    data: Any
    root: yaml.Node

    def line_of(self, key: KeyPath) -> int:
        """The line of the deepest part of `key` that the document has."""
        node, line = self.root, _line(self.root)
        for part in key:
            if isinstance(node, yaml.MappingNode):
                entries = {name.value: (name, value) for name, value in node.value}
                if part not in entries:
                    break
                name, node = entries[part]
                line = _line(name)
            elif isinstance(node, yaml.SequenceNode) and part in range(len(node.value)):
                node = node.value[int(part)]
                line = _line(node)
        return line


def read_documents(text: str, name: str | None) -> list[Document]:
    # JSON escapes a character outside the basic plane as two halves, which YAML refuses.
    text = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)
    try:
        roots = list(yaml.compose_all(text, yaml.CBaseLoader))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, name) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise InputError("this line holds a control character; remove it", name, line) from None
    documents = [Document(_Builder(name).build(root, 1), root) for root in roots]
    return [document for document in documents if document.data != ""]


def _syntax_error(error: yaml.MarkedYAMLError, text: str, name: str | None) -> InputError:
    problem, context = error.problem or "", error.context or ""
    # An unclosed bracket or quote is noticed late; its context is where it opened.
    opened = error.context_mark if "block" not in context and "tab" not in problem else None
    mark = opened or error.problem_mark
    lines = text.splitlines() or [""]
    line = min(mark.line + 1 if mark else 1, len(lines))
    if "depth" in problem:
        limits.YAML_DEPTH.enforce(float("inf"), name, line)
    if "\t" in lines[line - 1]:
        cure = "indent with spaces, not tabs"
    elif "escape" in problem or "hexdecimal" in problem:
        cure = "put text that has a backslash in single quotes"
    else:
        cure = "check the brackets, quotes and indentation here"
    return InputError(f"this is not valid YAML ({problem}); {cure}", name, line)


class _Builder:
    def __init__(self, name: str | None) -> None:
        self._name = name
        self._seen: set[int] = set()
        self._repeated = 0

    def build(self, node: yaml.Node, depth: int) -> Any:
        if id(node) in self._seen:
            self._repeated += 1
            limits.YAML_ALIASED.enforce(self._repeated, self._name, _line(node))
        self._seen.add(id(node))
        if not node.tag.startswith("tag:yaml.org,2002:") or "python" in node.tag:
            message = "YAML tags have no meaning here; put text that starts with ! in quotes"
            raise InputError(message, self._name, _line(node))
        if isinstance(node, yaml.ScalarNode):
            return node.value
        limits.YAML_DEPTH.enforce(depth, self._name, _line(node))
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, depth + 1) for item in node.value]
        return self._mapping(node, depth)

    def _mapping(self, node: yaml.Node, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise InputError("a key must be plain text", self._name, _line(key))
            if key.value in mapping:
                message = f"the key {quoted(key.value)} appears twice; keep one"
                raise InputError(message, self._name, _line(key))
            is_null = (
                isinstance(value, yaml.ScalarNode) and not value.style and value.value in _NULLS
            )
            mapping[key.value] = None if is_null else self.build(value, depth + 1)
        return mapping


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
