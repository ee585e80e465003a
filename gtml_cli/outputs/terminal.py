"""A Report for people: the answer, then tables and a chart, then the checks."""

import io
import re
from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.text import Text

from gtml_cli.outputs import tables
from gtml_cli.outputs.chart import chart_lines
from gtml_cli.outputs.glyphs import ASCII, Glyphs, glyphs_for_stdout, printable
from gtml_cli.report import (
    Check,
    Lines,
    Listing,
    Report,
    Section,
    SideBySide,
    Steps,
    TextTable,
    number_text,
)

_USUAL_WIDTH, _WIDEST = 80, 110
_BETWEEN_TABLES = tables.Column(" ", [])


def render(report: Report) -> str:
    """The text for stdout, coloured only if that is a terminal."""
    stdout, page = Console(), io.StringIO()
    width = min(max(stdout.width, _USUAL_WIDTH), _WIDEST) if stdout.is_terminal else _USUAL_WIDTH
    console = Console(file=page, force_terminal=stdout.is_terminal, width=width)
    glyphs = glyphs_for_stdout()
    blocks = [_heading(report, width)]
    for section in report.sections:
        blocks += _section(section, width, glyphs)
    if report.notes:
        blocks.append(Text("\n".join(f"Note: {printable(note)}" for note in report.notes)))
    if verdicts := list(_verdicts(report, glyphs)):
        blocks.append(Text("\n").join(verdicts))

    for place, block in enumerate(blocks):
        console.line(place > 0)
        console.print(block)
    text = re.sub(" +$", "", page.getvalue(), flags=re.MULTILINE)
    return text.encode("ascii", "backslashreplace").decode() if glyphs is ASCII else text


def _heading(report: Report, width: int) -> RenderableType:
    parts = [Text(printable(report.title), "bold"), Text(printable(report.subject))]
    parts = [part for part in parts if part]
    heading = Text("    ").join(parts)
    return heading if heading.cell_len <= width else Text("\n").join(parts)


def _section(section: Section, width: int, glyphs: Glyphs) -> list[RenderableType]:
    match section:
        case str():
            return [Text(printable(section))]
        case Steps():
            return [tables.as_table(tables.step_columns(section, width, glyphs))]
        case Listing():
            return [tables.as_table(tables.listing_columns(section, width, glyphs))]
        case TextTable():
            return [tables.wrapping_table(section)]
        case Lines():
            lines = chart_lines(section, glyphs)
            return [Text("\n".join(f"  {line}" for line in lines))] if lines else []
        case SideBySide():
            parts = [tables.share_columns(shares, width, glyphs) for shares in section.tables]
            joined = [column for part in parts for column in [_BETWEEN_TABLES, *part]][1:]
            fits = tables.width_of(joined) <= width
            return [tables.as_table(part) for part in ([joined] if fits else parts)]


def _verdicts(report: Report, glyphs: Glyphs) -> Iterator[Text]:
    claims = [(check.holds, _claim(check)) for check in report.checks]
    claims += [(holds, f"expect {printable(formula)}") for formula, holds in report.expectations]
    for holds, claim in claims:
        mark = (glyphs.passed, "green") if holds else (glyphs.failed, "bold red")
        yield Text.assemble(mark, f" {claim}")


def _claim(check: Check) -> str:
    value, bound = (number_text(x, 3 if abs(x) < 1e-6 else 6) for x in (check.value, check.bound))
    return f"{check.name} {value} {'<=' if check.holds else '>'} {bound}"
