"""A file or standard input, as bytes and as text."""

import functools
import io
import math
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO
lazy import gzip
lazy import hashlib
lazy import zlib

import charset_normalizer

from gtml_cli import limits
from gtml_cli.errors import InputError

_USUAL_PACKING_RATIO = 100
_LARGE_BYTES = 2**24
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class Content:
    """Bytes that can be read many times over, without having to stay in memory."""

    name: str
    size: int
    open: Callable[[], BinaryIO]

    @staticmethod
    def of(content: bytes, name: str) -> Content:
        return Content(name, len(content), lambda: io.BytesIO(content))

    def read(self, most: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(most)

    def pieces(self, size: int = 2**22) -> Iterator[bytes]:
        """Of at least `size` bytes, each to the end of a line."""
        with self.open() as stream:
            while piece := stream.read(size):
                yield piece + stream.readline()


@dataclass(frozen=True)
class Source:
    name: str  # for messages
    path: Path | None = None  # None is standard input
    # Set by `pinned`.
    digest: str | None = field(default=None, compare=False)
    piped: bytes | None = field(default=None, compare=False, repr=False)

    @staticmethod
    def named(text: str, folder: Path) -> Source:
        if text == "-":
            return Source("<stdin>")
        path = folder / os.path.expanduser(text)
        return Source(str(path), path)

    def read(self) -> bytes:
        """The content, unpacked if it is gzipped."""
        content = self._raw() if self.piped is None else self.piped
        if self.digest is not None and _digest(content) != self.digest:
            found = f"{self.name} is not as it was when gtml run first read it"
            raise InputError(f"{found}: it was edited, or a worker has another copy; run again")
        return self._gunzip(content) if content.startswith(_GZIP) else content

    def content(self) -> Content:
        """As `read` gives it; but a large plain file stays on disk."""
        if (path := self.path) is not None and self.digest is None and _is_readable(path):
            size = path.stat().st_size
            on_disk = Content(self.name, size, lambda: path.open("rb"))
            if _LARGE_BYTES < size <= limits.FILE_BYTES.most and on_disk.read(2) != _GZIP:
                return on_disk
        return Content.of(self.read(), self.name)

    def pinned(self) -> Source:
        """A source that gives another process these very bytes, or else an error."""
        content = self._raw()
        is_file = self.path is not None and self.path.is_file()
        return replace(self, digest=_digest(content), piped=None if is_file else content)

    def _raw(self) -> bytes:
        try:
            if self.path is not None and self.path.is_file():
                limits.FILE_BYTES.enforce(self.path.stat().st_size, self.name)
                return self.path.read_bytes()
            return _read_once(self)
        except FileNotFoundError:
            raise InputError(f"there is no file {self.name}; check the path") from None
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise InputError(f"cannot read {self.name}: {reason}") from None

    def _gunzip(self, packed: bytes) -> bytes:
        limit = unpacking_limit(len(packed))
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(limit.most + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"damaged gzip data ({error}); pack it again", self.name) from None
        limit.enforce(len(content), self.name)
        return content


def _is_readable(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@functools.cache
def _read_once(source: Source) -> bytes:
    """A pipe gives its content only once."""
    if source.path is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("'-' reads standard input, but nothing is piped in")
        content = sys.stdin.buffer.read(limits.FILE_BYTES.most + 1)
    else:
        with source.path.open("rb") as pipe:
            content = pipe.read(limits.FILE_BYTES.most + 1)
    limits.FILE_BYTES.enforce(len(content), source.name)
    return content


def unpacking_limit(packed_bytes: int) -> limits.Limit:
    most = max(limits.UNPACKED_BYTES.most, _USUAL_PACKING_RATIO * packed_bytes)
    if most > limits.FILE_BYTES.most:
        return limits.FILE_BYTES
    return limits.UNPACKED_BYTES._replace(most=most)


def encoding_of(content: bytes, name: str) -> str:
    """UTF-8, UTF-16 or cp1252: whichever the whole of `content` is valid in."""
    # Validity alone tells these three apart. The library's scoring of how natural the text looks
    # misreads short files, so it gets a single character to score and no threshold to fail.
    found = charset_normalizer.from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        language_threshold=math.inf,
    ).best()
    if found is None:
        raise InputError("this is not a text file that gtml can read; save it as UTF-8", name)
    if "\0" in content[:200].decode(found.encoding, "ignore"):
        problem = "this file holds zero bytes, as UTF-16 without a byte-order mark does"
        raise InputError(f"{problem}; save it as UTF-8", name, 1)
    return found.encoding.replace("utf_8", "utf_8_sig")


def decode(content: bytes, name: str) -> str:
    return content.decode(encoding_of(content, name))


def origin(given: object) -> str:
    """The end of a report's heading: where a key's data came from, if that was a file."""
    return f" from {given.name}" if isinstance(given, Source) else ""
