"""Random damage to formulas, specs, flags and stored files. A trial returns its exit code."""

import contextlib
import copy
import functools
import hashlib
import io
import json
import warnings
import zlib
from concurrent.futures import Executor, Future
from pathlib import Path
from unittest import mock

import yaml

from gtml_cli.cli.examples import bundled
from gtml_cli.cli.main import run
from gtml_cli.inputs.functions import FUNCTIONS
from gtml_cli.jobs.batch.pools import Processes
from gtml_cli.specs import SPECS

ROWS = [{"t": t, "a": t % 3, "b": 2, "s": "xy"[t % 2], "y": t % 2} for t in range(1, 7)]
GAME = [["c", 0], [0, 1]]
SMALL = [
    {"command": "solve", "payoffs": GAME, "parameters": {"c": 2}, "rows": ["a", "b"]},
    {"command": "solve", "payoffs": [[1, 0], [0, 2]], "column_payoffs": [[2, 0], [0, 1]]},
    {"command": "solve", "matches": [{"a": "x", "b": "y", "winner": "x"}], "players": ["a", "b"]},
    {"command": "mw", "losses": [[1, 0], [0, 1]], "rounds": 3, "opponent": {"sequence": [1, 2]}},
    {"command": "predict", "data": ROWS, "target": "y", "index": "t", "experts": ["a", "b"]},
    {"command": "predict", "data": ROWS, "target": "y", "hypotheses": {"h": "a > 1", "g": "b"}},
    {"command": "replicate", "fitness": {"a": "1 + b", "b": "2"}, "generations": 3},
    {"command": "replicate", "payoffs": GAME, "parameters": {"c": 2}, "time": 1, "start": [1, 2]},
    {"command": "bayes", "hypotheses": {"a": {"H": 1, "T": 1}, "b": {"H": 1}}, "data": ["H"]},
    {"command": "bayes", "data": ROWS, "model": "y ~ normal(c, 1)", "parameters": {"c": [0, 1]}},
    {"command": "boost", "data": ROWS, "rounds": 2, "ignore": ["t"]},
    {"command": "boost", "data": ROWS, "rounds": 2, "hypotheses": {"h": "a > 1"}},
    {"command": "entropy", "p": [1, 2], "q": {"1": 1, "2": 1}},
]
VALUES = [None, True, 0, 1, 2, -1, 0.5, 1e308, -1e308, 1e-320, 10**30, "inf", "nan", "", " ", "a"]
VALUES += ["y", "*", "all", "1/0", "1,2", "a,a", "\0", "\x1b[2J", "\udce9", "²", "[", "{a}", "/"]
VALUES += [[], {}, [[]], [None], [0, 0], [1, 2, 3], ["a", "b"], [[1]], [{}], [{"a": 1}, 2]]
VALUES += [{"a": None}, {"a": []}, {"": 1}, {"a": {"b": 1}}, {"from": 0, "to": 1, "steps": 2}]
ATOMS = ["a", "b", "c", "s", "y", "0", "2", ".5", "1e300", "inf", "null", "true", "'x'", "[]"]
SHAPES = [f"(_ {sign} _)" for sign in (*"+-*/%<", "//", "**", "==", "!=", "in", "and", "or")]
SHAPES += [f"{name}(_)" for name in ("col", *FUNCTIONS)]
SHAPES += ["max(_, _)", "contains(_, _)", "(_ if _ else _)", "(not _)", "-_", "[_, _]", "_[_]"]
SLIPS = [*"\t\n\"'“\\:,-[]{}#&*!|>%?\0é\ufeff\x85", ": ", "- ", "\n---\n", "<<: ", "\\ud800"]
LEARN = "predict", "rows.csv", "--target=y", "--index=t", "--experts=a,b", "--state=state.json"


class _Here(Executor):
    """In place of `gtml run`'s worker processes, which are slow to start."""

    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future

    def shutdown(self, **_):
        pass


def without_workers():
    return mock.patch.object(Processes, "_start", return_value=_Here())


def call(*arguments):
    """The exit code, stdout and stderr, with no file behind either."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = run(arguments)
    out.flush()
    return code, out.buffer.getvalue().decode(), err.getvalue()


def survived(*arguments):
    with warnings.catch_warnings(action="error"), without_workers():
        code, _, err = call(*arguments)
    assert code in (0, 1, 2), (arguments, err)
    return code


def damaged(draw, value, keys=()):
    """A copy with one part replaced, removed or added."""
    if not (isinstance(value, list | dict) and value) or (not keys and draw.random() < 0.15):
        return draw.choice(VALUES)
    value = copy.copy(value)
    place = draw.choice([*value] if isinstance(value, dict) else range(len(value)))
    if keys and draw.random() < 0.5:
        value[draw.choice(keys)] = draw.choice(VALUES)
    elif draw.random() < 0.15:
        del value[place]
    else:
        value[place] = damaged(draw, value[place])
    return value


def mistyped(draw, text):
    place = draw.randrange(len(text))
    return text[:place] + draw.choice(SLIPS) + text[place + draw.randrange(3) :]


def expression(draw, depth=3):
    if depth == 0 or draw.random() < 0.3:
        return draw.choice(ATOMS)
    first, *rest = draw.choice(SHAPES).split("_")
    return first + "".join(expression(draw, depth - 1) + part for part in rest)


def formula(draw):
    text = expression(draw)
    place, key, value = draw.choice(
        [
            (0, "payoffs", [[text, 0], [0, 1]]),
            (5, "hypotheses", {"h": text}),
            (6, "fitness", {"a": text, "b": "2"}),
            (9, "model", f"y ~ normal({text}, 1)"),
            (9, "prior", text),
            (11, "hypotheses", {"h": text}),
            (12, "expect", text.replace("y", "entropy")),
        ]
    )
    Path("spec.json").write_text(json.dumps(SMALL[place] | {key: value}))
    return _batch()


def _batch(*flags):
    return survived("run", "spec.json", *flags)


def spec(draw):
    sound = draw.choice(SMALL)
    keys = [*SPECS[sound["command"]].model_fields]
    Path("spec.json").write_text(json.dumps(damaged(draw, sound, keys)))
    return _batch(*draw.choice([[], ["--json"], ["--trace=-"]]))


def yaml_text(draw):
    text = draw.choice([yaml.safe_dump(draw.choice(SMALL)), bundled()["rps"].read_text()])
    Path("spec.json").write_text(mistyped(draw, text))
    return _batch()


def flags(draw):
    sound = draw.choice(SMALL)
    Path("spec.json").write_text(json.dumps(sound))
    key, value = draw.choice([*SPECS[sound["command"]].model_fields]), draw.choice(VALUES)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    text = mistyped(draw, text) if text and draw.random() < 0.2 else text
    path = key + draw.choice(["", "", ".0", ".a", "[1].b", "."])
    if draw.random() < 0.5:
        return _batch(draw.choice(["--set", "--sweep"]), f"{path}={text}")
    return survived(sound["command"], "spec.json", f"--{key.replace('_', '-')}={text}")


def _write_rows(count):
    lines = [ROWS[0], *(row.values() for row in ROWS[:count])]
    text = "\n".join(",".join(map(str, line)) for line in lines)
    Path("rows.csv").write_text(text[:-1] if count < len(ROWS) else text)


@functools.cache
def _stored(name, *arguments):
    Path(name).unlink(missing_ok=True)
    _write_rows(4 if name == "state.json" else 6)
    assert survived(*arguments) == 0
    return Path(name).read_text()


def signed(whole, key, content):
    checksum = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    return whole | {key: content, "checksum": checksum}


def _forge(draw, name, key, text):
    """Damage that the checksum does not give away, and now and then some that it does."""
    whole = json.loads(text)
    whole = signed(whole, key, damaged(draw, whole[key]))
    Path(name).write_text(json.dumps(damaged(draw, whole) if draw.random() < 0.1 else whole))
    _write_rows(6)


def model(draw):
    way = draw.choice(["--depth=2", "--ignore=s", "--set=hypotheses.h=a > 1", "--target=a"])
    train = "boost", "rows.csv", "--rounds=2", way, "--save=model.json"
    _forge(draw, "model.json", "model", _stored("model.json", *train))
    return survived("classify", "model.json", "rows.csv")


def state(draw):
    way = draw.choice(["--rule=adahedge", "--rule=boa", "--rule=ml-poly", "--eta=1 --rule=hedge"])
    _forge(draw, "state.json", "learner", _stored("state.json", *LEARN, *way.split()))
    return survived(*LEARN)


def kept_run(draw):
    Path("spec.json").write_text(json.dumps(SMALL[-1] | {"sweep": {"seed": [1]}}))
    for path in Path("out").glob("*"):
        path.unlink()
    assert _batch("--out=out") == 0
    (path,) = Path("out").iterdir()
    whole = json.loads(path.read_text())
    added = damaged(draw, {key: whole.pop(key) for key in ("format", "made_from", "summary")})
    if isinstance(added, dict) and isinstance(record := added.get("made_from"), dict):
        code = record.get("exit")
        checked = _compact(whole) + _compact(added.get("summary"))
        record["crc32"] = zlib.crc32(checked, code if isinstance(code, int) else 0)
    path.write_bytes(_compact(whole | added if isinstance(added, dict) else added))
    return _batch("--out=out", *draw.choice([[], ["--json"], ["--trace=-", "--junit=j.xml"]]))


def _compact(value):
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


TRIALS = [formula, spec, yaml_text, flags, model, state, kept_run]
