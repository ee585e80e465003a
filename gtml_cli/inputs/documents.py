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
_CURLY_QUOTED = re.compile(r"“([^“”]*)”|‘([^‘’]*)’")
_NOT_A_KEY = r"^\s*[\w-]+(:\S|\s*=)"
_KEY_CURE = "write `key: value`, with a space after the colon"
# What a line that YAML refuses looks like, and its cure.
_SLIPS = {
    r"^ *\t": "indent with spaces, not tabs",
    r"^\s*\xa0": "indent with plain spaces, not no-break ones",
    r'"[^"]*\\': "put text that has a backslash in single quotes",
    _NOT_A_KEY: _KEY_CURE,
    r"[“”‘’]": "use straight quotes",
    r"^[^[{]*: [^[{]*: ": "give each key its own line, and put text that has a colon in quotes",
    r"""[:-] +(["']).*?\1 *[^ #]""": "put quotes of the other kind around the whole value",
    r"^\s*\[.*\]\s*$": "start each row with a dash and a space, or end it with a comma",
}


@dataclass(frozen=True)
class Document:
    data: Any
    root: yaml.Node

    def line_of(self, key: KeyPath) -> int:
        """The line of the deepest part of `key` that the document has."""
        node, line = self.root, _line(self.root)
        for part in key:
            if isinstance(node, yaml.MappingNode):
                entries = {_text(name): (name, value) for name, value in node.value}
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
        _refuse_tags(text, name)
    except UnicodeError:
        raise InputError("this holds bytes that are not text; type it again", name) from None
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, name) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise InputError("this line holds a control character; remove it", name, line) from None
    documents = [Document(_Builder(name).build(root, 1), root) for root in roots]
    return [document for document in documents if document.data != ""]


def _refuse_tags(text: str, name: str | None) -> None:
    """YAML would drop the start of `! unique`. Its own tags, such as !!str, are harmless."""
    for token in yaml.scan(text, yaml.CBaseLoader) if "!" in text else ():
        if isinstance(token, yaml.TagToken) and (token.value[0] != "!!" or "/" in token.value[1]):
            cure = "put text that starts with ! in quotes, and write `not` in a formula"
            raise InputError(f"YAML tags have no meaning here; {cure}", name, _line(token))


def _syntax_error(error: yaml.MarkedYAMLError, text: str, name: str | None) -> InputError:
    problem, context = error.problem or "", error.context or ""
    # An unclosed bracket or quote is noticed late; its context is where it opened.
    opened = error.context_mark if "block" not in context and "tab" not in problem else None
    mark = opened or error.problem_mark
    lines = text.splitlines() or [""]
    line = min(mark.line + 1 if mark else 1, len(lines))
    if "depth" in problem:
        limits.YAML_DEPTH.enforce(float("inf"), name, line)
    if line > 1 and "mapping values" in problem and re.match(_NOT_A_KEY, lines[line - 2]):
        line -= 1  # it was read as the start of some text
    cures = (cure for slip, cure in _SLIPS.items() if re.search(slip, lines[line - 1][:300]))
    cure = next(cures, "check the brackets, quotes and indentation here")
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
        if isinstance(node, yaml.ScalarNode):
            return _text(node)
        limits.YAML_DEPTH.enforce(depth, self._name, _line(node))
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, depth + 1) for item in node.value]
        return self._mapping(node, depth)

    def _mapping(self, node: yaml.Node, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise InputError("a key must be plain text", self._name, _line(key))
            if (name := _text(key)) in mapping:
                message = f"the key {quoted(name)} appears twice; keep one"
                raise InputError(message, self._name, _line(key))
            if value.value == "" and not key.style and re.match(_NOT_A_KEY, name):
                message = f"{quoted(name)} has no value; {_KEY_CURE}"
                raise InputError(message, self._name, _line(key))
            is_null = (
                isinstance(value, yaml.ScalarNode) and not value.style and value.value in _NULLS
            )
            mapping[name] = None if is_null else self.build(value, depth + 1)
        return mapping


def _text(node: yaml.ScalarNode) -> str:
    """Curly quotes around the whole of it are what a word processor made of straight ones."""
    text: str = node.value
    return text[1:-1] if not node.style and _CURLY_QUOTED.fullmatch(text) else text


def _line(node: Any) -> int:
    return int(node.start_mark.line) + 1
