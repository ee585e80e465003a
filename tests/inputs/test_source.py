import gzip
import random

import pytest

from gtml_cli import limits
from gtml_cli.inputs.source import decode

WORDS = [
    "é",
    "ß",
    "Café",
    "größe",
    "“a”",
    "–",
    "€",
    "São",
    "ÉTÉ",
    "œuf",
    "½",
    "°",
    "µ",
    "±",
    "…",
    "Ã",
    "’",
    "£",
    "rock",
    "石头",
    "камень",
    "−",
    "🎲",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_files_decode_to_what_was_saved(encoding):
    draw = random.Random(0)
    words = [word for word in WORDS if word.encode(encoding, "ignore")]
    for _ in range(300):
        names = draw.sample(words, draw.randint(1, 3))
        text = ",".join(names) + "\n" + ",".join(str(draw.randint(-9, 99)) for _ in names)
        assert decode(text.encode(encoding), "file") == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_at_the_end_of_a_long_file_decides(encoding):
    text = "1,2\n" * 3_000_000 + "é,3"
    assert decode(text.encode(encoding), "file")[-3:] == "é,3"


def test_a_damaged_or_exploding_gzip_is_refused(gtml, write, monkeypatch):
    packed = gzip.compress(b"0,1\n" * 100_000)
    assert "damaged gzip" in gtml.error("solve", write("cut.csv.gz", packed[:-20]))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.UNPACKED_BYTES._replace(most=1000))
    assert "unpack it first" in gtml.error("solve", write("big.csv.gz", packed))
