from fractions import Fraction

import pytest

from gtml_cli.specs.sweep import swept_values, typed


@pytest.mark.parametrize(
    ("start", "end", "steps"),
    [
        ("0.1", "0.9", 9),
        ("1", "-1", 7),
        ("1e-40", "1e-39", 4),
        ("1e20", "1.5e20", 8),
        ("2", "2", 1),
    ],
)
def test_the_points_of_a_range_are_exact(start, end, steps):
    points = swept_values({"from": start, "to": end, "steps": str(steps)})
    step = (Fraction(end) - Fraction(start)) / max(steps - 1, 1)
    assert list(map(Fraction, points)) == [Fraction(start) + n * step for n in range(steps)]


def test_a_point_is_a_decimal_where_one_will_do():
    points = swept_values({"from": "0", "to": "0.6", "steps": "3"})
    assert list(points) == ["0", "0.3", "0.6"]


def test_numbers_are_numbers_in_json_and_labels_stay_text():
    given = swept_values("1e3, 1/4, -2, 010, no, true, null, 1.2.3")
    assert list(map(typed, given)) == [1000, 0.25, -2, "010", "no", True, None, "1.2.3"]
