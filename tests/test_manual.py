import re

import pytest

from tests.manual import PAGES, refreshed


def without_rounding_noise(text):
    text = re.sub(r"(error|gap|shortfall|KL|points) (0|[\d.]+e-1\d) <=", r"\1 0 <=", text)
    return re.sub(r"\d+\.\d{10,}", lambda number: f"{float(number[0]):.8g}", text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_page_shows_what_gtml_does(page):
    text = page.read_text("utf-8")
    assert without_rounding_noise(refreshed(text)) == without_rounding_noise(text), "run make docs"
    assert "Traceback" not in text
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists()
