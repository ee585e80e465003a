"""Files that a later run reads back: plain JSON with a format number and a checksum."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic_core import PydanticSerializationError, to_json

from gtml_cli.errors import InputError
from gtml_cli.inputs.source import Source

_DAMAGE = ValueError, KeyError, TypeError, RecursionError, PydanticSerializationError


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", ser_json_inf_nan="strings", defer_build=True)


@dataclass(frozen=True)
class StoredKind[Content: Strict]:
    noun: str
    format: int
    key: str  # that the content is under
    content: type[Content]
    remedy: str  # for a damaged file with no copy
    indent: int | None = 1

    def read(self, source: Source) -> Content:
        try:
            whole = json.loads(source.read())
            if (number := whole["format"]) > self.format:
                found = f"this {self.noun} has format {number}"
                message = f"{found}, and this gtml reads format {self.format}; upgrade gtml"
                raise InputError(message, source.name)
            if number != self.format or whole["checksum"] != _checksum(whole[self.key]):
                raise self.damaged(source.name)
            to_json(whole)  # refuses an escape that is no character, which nothing could write out
            return self.content.model_validate(whole[self.key])
        except _DAMAGE as error:
            raise self.damaged(source.name, getattr(error, "lineno", None)) from None

    def as_bytes(self, content: Content) -> bytes:
        plain = json.loads(content.model_dump_json(exclude_defaults=True))
        whole = {"format": self.format, "checksum": _checksum(plain), self.key: plain}
        return json.dumps(whole, indent=self.indent).encode() + b"\n"

    def damaged(self, file: str, line: int | None = None) -> InputError:
        cure = f"restore it from a copy, or {self.remedy}"
        return InputError(f"this {self.noun} is damaged, or is not one; {cure}", file, line)


def _checksum(plain: Any) -> str:
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()
