"""Output files, written whole or not at all."""

import contextlib
import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, BinaryIO

lazy from filelock import FileLock

from gtml_cli.errors import InputError
from gtml_cli.outputs.glyphs import printable


@contextlib.contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Turns a failure to write into a message."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cure = "check that its folder exists, is writable and has room"
        raise InputError(f"cannot write {path}: {error.strerror or error}; {cure}") from None


def write_all(file: IO[bytes], content: bytes) -> None:
    unwritten = memoryview(content)
    while unwritten:  # an unbuffered pipe or file may take only a part
        unwritten = unwritten[file.write(unwritten) :]


def write_stdout(text: str) -> None:
    with writing("stdout"):
        write_all(sys.stdout.buffer, text.encode(sys.stdout.encoding, "backslashreplace"))
        sys.stdout.buffer.flush()


def tell(*lines: str) -> None:
    """To stderr. If that is full or closed, the exit code must still say how the run went."""
    with contextlib.suppress(OSError):
        print(*map(printable, lines), sep="\n", file=sys.stderr)


@contextlib.contextmanager
def replacing(path: Path, inputs: Iterable[Path | int]) -> Iterator[BinaryIO]:
    """A draft beside `path`, which takes its place only if the block ends well.

    `inputs` are the paths and descriptors that the run reads, and must not overwrite.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f"{_draft_prefix(target)}{os.urandom(6).hex()}.part"
    with writing(path):
        if target.exists():
            _check_replaceable(path, inputs)
        file = draft.open("xb")
    try:
        yield file
        with writing(path):
            file.flush()
            os.fsync(file.fileno())
            file.close()
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    finally:
        with contextlib.suppress(OSError):
            file.close()
        with contextlib.suppress(OSError):
            draft.unlink()


def discard_drafts(path: Path) -> None:
    """Clears up after a process that was killed as it wrote `path`."""
    with contextlib.suppress(OSError, ValueError):
        target = Path(os.path.realpath(path))
        for draft in target.parent.glob(f"{_draft_prefix(target)}*.part"):
            draft.unlink()


def _draft_prefix(target: Path) -> str:
    return f".gtml-{zlib.crc32(os.fsencode(target.name)):08x}-"


@contextlib.contextmanager
def taking_turns(path: Path) -> Iterator[None]:
    """Waits until no other run holds `path`. A run that dies lets go of it."""
    target = Path(os.path.realpath(path))
    lock = FileLock(target.parent / f".{target.name}.lock")
    with writing(path):
        if target.exists():
            _check_replaceable(path, ())
        os.stat(target.parent)  # filelock would make the folder
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _check_replaceable(path: Path, inputs: Iterable[Path | int]) -> None:
    if not (path.is_file() and os.access(path, os.W_OK)):
        raise InputError(f"{path} is not a file that can be replaced; choose another name")
    for source in inputs:
        if os.path.exists(source) and os.path.samestat(os.stat(source), path.stat()):
            raise InputError(f"{path} is an input of this run; choose another name")
