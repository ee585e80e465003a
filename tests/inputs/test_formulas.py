import math
import random
from fractions import Fraction

import pytest

from gtml_cli.errors import InputError
from gtml_cli.inputs.formulas import Formula

SCOPE = {"x": Fraction(1, 3), "name": "EZ MONEY", "w": {"a": 0.25, "GPT 4": 0.75}, "odd.5": 2}


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "0.1 + 0.2": Fraction(3, 10),
        "-x ** -2 + 7 // 2 + 7 % 2": Fraction(-5),
        "sqrt(x * x) + 4 ** 0.5": Fraction(7, 3),
        "floor(2.5) / ceil(2.5) * abs(-1)": Fraction(2, 3),
        "min(x, 1) + max([1, 2]) + len(name)": Fraction(31, 3),
        "1 if 0 < x <= 1 else 1 / 0": Fraction(1),
        "sum(w)": 1.0,
        'w.a + w["GPT 4"] + col("odd.5")': 3.0,
        "log(e) + log2(8) + exp(0) + sin(0) + cos(pi) + tanh(0)": 4.0,
        "sqrt(2)": math.sqrt(2),
        "isupper(name) and contains(lower(name), 'money') and not missing(name)": True,
        "startswith(name, 'EZ') and endswith(name, 'x')": False,
        "name not in ['a', 'b'] or 1 / 0 > 1": True,
    }.items(),
)
def test_values_stay_exact_where_they_are_rational(text, value):
    result = Formula(text, exact=True)(SCOPE)
    assert (result, type(result)) == (value, type(value))


@pytest.mark.parametrize(
    ("text", "words"),
    {
        "x ^ 2": "write ** for a power",
        "x = 1": "write == to compare",
        "name == “a”": "straight quotes",
        "w.1 > 0": 'name["1"]',
        "2x": "write * for a product",
        "true or nme": "did you mean 'name'",
        "w.b": "unknown name 'b'",
        "sqr(2)": "did you mean 'sqrt'",
        "1 / (x - x)": "divides by zero",
        "log(-1)": "no real value",
        "(-8) ** x": "no real value",
        "inf - inf": "no real value",
        "exp(1000)": "too large",
        "9 ** 9 ** 9": "more than 1,000 digits",
        "name * 1e9": "not a number",
        "name == 1": "not a number",
        "name < 1": "not a number",
        "-" * 300 + "1": "levels of nesting",
        "1+" * 3000 + "1": "characters in a formula",
    }.items(),
    ids=lambda text: text[:20],
)
def test_a_slip_gets_its_cure(text, words):
    with pytest.raises(InputError) as error:
        Formula(text, exact=True)(SCOPE)
    assert words in error.value.message


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "name.__class__",
        "name.upper()",
        "x.numerator",
        "(lambda: 1)()",
        "[c for c in name]",
        "f'{x}'",
        "(y := 1)",
        "min(*[1])",
        "min([1], key=abs)",
        "1j",
        "abs",
    ],
)
def test_a_formula_reaches_nothing_of_python(text):
    with pytest.raises(InputError):
        Formula(text)(SCOPE)


def test_any_text_gives_a_value_or_a_message():
    pieces = [
        "x",
        "name",
        "w",
        "w.a",
        "0",
        "2",
        ".5",
        "1e300",
        "inf",
        "null",
        "'a'",
        "+",
        "-",
        "*",
        "/",
        "//",
        "%",
        "**",
        "<",
        "==",
        "in",
        "and",
        "not",
        "if",
        "else",
    ]
    pieces += [
        "(",
        ")",
        "[",
        "]",
        ",",
        "min(",
        "sum(",
        "len(",
        "log(",
        "sqrt(",
        "floor(",
        "lower(",
        "col(",
        "contains(",
    ]
    draw, values = random.Random(0), 0
    for _ in range(20_000):
        text = " ".join(draw.choices(pieces, k=draw.randint(1, 5)))
        try:
            Formula(text + ")" * (text.count("(") - text.count(")")), draw.random() < 0.5)(SCOPE)
        except InputError:
            continue
        values += 1
    assert values > 1000
