"""The one error that means "the input is wrong"; any other exception is a bug."""

import contextlib
from collections.abc import Iterable, Iterator
lazy import difflib

KeyPath = tuple[str | int, ...]


class InputError(Exception):
    """Bad input or usage, with where it is.

    Code that knows only which key of the spec is at fault gives `key`, and the file and line of
    that key are filled in for it.
    """

    def __init__(
        self, message: str, file: str | None = None, line: int | None = None, key: KeyPath = ()
    ) -> None:
        super().__init__(message)
        self.message = message
        self.file = file
        self.line = line
        self.key = key

    def __str__(self) -> str:
        if self.file is None:
            return self.message
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.message}"


@contextlib.contextmanager
def under(*key: str | int) -> Iterator[None]:
    """Places any InputError raised inside under this key of the spec."""
    try:
        yield
    except InputError as error:
        error.key = (*key, *error.key)
        raise


def quoted(text: object) -> str:
    """A user's text for a message: short, and with control characters spelt out."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s".replace("siss", "ses")


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or a list of them."""
    by_lowercase = {option.lower(): option for option in known}
    if close := difflib.get_close_matches(name.lower()[:100], by_lowercase, n=1):
        return f"did you mean {quoted(by_lowercase[close[0]])}?"
    if not by_lowercase:
        return "none is defined"
    options = list(by_lowercase.values())
    return "choose from " + ", ".join(options[:30]) + (", ..." if len(options) > 30 else "")
