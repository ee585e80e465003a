"""Exit codes, and what a failure looks like."""

from typing import Any, NamedTuple
lazy import traceback

from gtml_cli.errors import InputError
from gtml_cli.outputs.files import tell
from gtml_cli.outputs.glyphs import printable

FAILED, BAD_INPUT, BUG, INTERRUPTED, CLOSED_PIPE, TERMINATED = 1, 2, 70, 130, 141, 143


class Failure(NamedTuple):
    error: InputError
    code: int = BAD_INPUT
    traceback: str = ""

    @staticmethod
    def of(exception: Exception) -> Failure:
        if isinstance(exception, InputError):
            return Failure(exception)
        if isinstance(exception, MemoryError):
            message = "there is not enough memory for this input; use a smaller one"
            return Failure(InputError(message))
        frames = "".join(traceback.format_exception(exception))
        return Failure(InputError(f"this is a bug in gtml: {exception!r}"), BUG, frames)

    def announce(self, heading: str = "") -> None:
        tell(*self.traceback.splitlines(), f"error: {heading}{self.error}")

    def as_dict(self) -> dict[str, Any]:
        error, file = self.error, self.error.file and printable(self.error.file)
        return {"error": {"message": printable(error.message), "file": file, "line": error.line}}
