from fractions import Fraction

import pytest

from gtml_cli.errors import InputError
from gtml_cli.inputs.numbers import exact_number


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "0.1": "1/10",
        "-2/7": "-2/7",
        "1e-3": "1/1000",
        "1E6": "1000000",
        "45%": "9/20",
        "12.5 %": "1/8",
        "1,234.5": "2469/2",
        "1_000": "1000",
        "−3": "-3",
        "+.5": "1/2",
        "1.": "1",
        "010": "10",
    }.items(),
)
def test_numbers_as_people_write_them(text, value):
    assert exact_number(text) == Fraction(value)


@pytest.mark.parametrize("text", ["1.234,5", "1 234,5", "1234,5", "1,2345e3"])
def test_decimal_commas(text):
    assert exact_number(text, ",") == Fraction(2469, 2)


@pytest.mark.parametrize(
    "text",
    ["", "1/0", "nan", "inf", "1,5", "1 2", "0x10", "1:30", "1e308", "1e-999999", "9" * 1001],
)
def test_what_is_not_a_usable_number(text):
    with pytest.raises(InputError):
        exact_number(text)
