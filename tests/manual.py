"""Brings the manual up to date: `make docs` writes the result, and a test compares with it.

In a page, a `console` block is run and its output filled in, a `python` block is run, a block
whose first line is `# name.ext` is saved under that name first, and the text between
`<!-- name -->` and `<!-- end -->` is generated from the code.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from gtml_cli import limits
from gtml_cli.specs import SPECS
from gtml_cli.specs.base import Spec
from gtml_cli.specs.reading import ReadingSpec
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ENVIRONMENT = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}


def key_table(model, shared):
    lines = ["| key | default | meaning |", "| --- | --- | --- |"]
    for name in model.keys_in_order():
        if name not in shared:
            default = model.model_fields[name].default
            shown = "" if default is None else f"`{default}`"
            lines.append(f"| `{name}` | {shown} | {model.describe(name)} |")
    return lines


def generated(name):
    if name == "limits":
        every = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
        return [
            "| at most | of |",
            "| ---: | --- |",
            *(f"| {x.most:,} | {x.what} |" for x in every),
        ]
    if name == "shared keys":
        return key_table(Spec, ())
    if name == "reading keys":
        return key_table(ReadingSpec, Spec.model_fields)
    return key_table(SPECS[name.removesuffix(" keys")], ReadingSpec.model_fields)


def run_block(language, body, folder):
    def run(*command):
        merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.run(command, cwd=folder, env=os.environ | ENVIRONMENT, **merged)

    if language == "console":
        commands = re.findall(r"^\$ (.*)$", body, re.MULTILINE)
        return "".join(f"$ {command}\n{run('bash', '-c', command).stdout}" for command in commands)
    if language == "python":
        done = run(sys.executable, "-c", body)
        assert done.returncode == 0, done.stdout
    elif name := re.match(r"# (\S+\.\w+)\n", body):
        Path(folder, name[1]).write_text(body[name.end() :], "utf-8")
    return body


def refreshed(text):
    def table(match):
        return "\n".join([f"<!-- {match[1]} -->", *generated(match[1]), "<!-- end -->"])

    def block(match):
        return f"```{match[1]}\n{run_block(match[1], match[2], folder)}```"

    text = re.sub(r"<!-- ([\w ]+) -->.*?<!-- end -->", table, text, flags=re.DOTALL)
    with tempfile.TemporaryDirectory() as folder:
        return re.sub(r"^```(\w+)\n(.*?)^```", block, text, flags=re.DOTALL | re.MULTILINE)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page.read_text("utf-8")), "utf-8")
