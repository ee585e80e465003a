"""JUnit XML, as CI servers read it. It has no times, so the same runs give the same file."""

import contextlib
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple
from xml.etree import ElementTree

from gtml_cli.outputs.files import write_all, writing
from gtml_cli.outputs.glyphs import printable


class Case(NamedTuple):
    group: str
    name: str
    failures: Sequence[str]
    error: str | None


type OnCase = Callable[[Case], None]


@contextlib.contextmanager
def reporting(file: BinaryIO, path: Path) -> Iterator[OnCase]:
    """The counts come first in the file, so the cases wait on disk until they are known."""
    counts: Counter[str] = Counter()

    def on_case(case: Case) -> None:
        counts.update(tests=1, failures=bool(case.failures), errors=case.error is not None)
        with writing(path):
            write_all(cases, b"    " + ElementTree.tostring(_element(case), "utf-8") + b"\n")

    with contextlib.ExitStack() as stack:
        with writing(path):
            # Unbuffered, so that closing it on a full disk cannot fail a second time.
            cases = stack.enter_context(tempfile.TemporaryFile(buffering=0))
        yield on_case
        totals = " ".join(f'{name}="{counts[name]:d}"' for name in ("tests", "failures", "errors"))
        with writing(path):
            file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
            file.write(f'<testsuites {totals}>\n  <testsuite name="gtml" {totals}>\n'.encode())
            cases.seek(0)
            shutil.copyfileobj(cases, file)
            file.write(b"  </testsuite>\n</testsuites>\n")


def _element(case: Case) -> ElementTree.Element:
    element = ElementTree.Element(
        "testcase", classname=printable(case.group), name=printable(case.name)
    )
    tag, problems = ("failure", case.failures) if case.error is None else ("error", [case.error])
    if lines := [printable(problem) for problem in problems]:
        # Some servers show the message, and others the text.
        ElementTree.SubElement(element, tag, message="; ".join(lines)).text = "\n".join(lines)
    return element
