"""A matrix from any file that can hold one: a table, a NumPy array or a Gambit game."""

import math
import re
from fractions import Fraction
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from gtml_cli import limits
from gtml_cli.errors import InputError
from gtml_cli.inputs.matrix import ExactEntries, Matrix
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import Source, decode
from gtml_cli.inputs.tables import parse_table, refuse_sheet
from gtml_cli.inputs.tables.as_matrix import as_matrix
lazy from gtml_cli.inputs.nfg import parse_nfg, payoff_matrix

# Matched against the first bytes without their zeros, so that any of the encodings will do.
_NFG_START = re.compile(rb"[\s\xef\xbb\xbf\xff\xfe]*NFG\s+\d")


def read_matrix(source: Source, options: ReadOptions, as_payoffs: bool = True) -> Matrix:
    content = source.content()
    start = content.read(200)
    if start.startswith(b"\x93NUMPY"):
        refuse_sheet(content, options)
        with content.open() as stream:
            return _from_npy(stream, source.name, options.minus_infinity)
    if _NFG_START.match(start.replace(b"\0", b"")) or source.name.endswith(".nfg"):
        refuse_sheet(content, options)
        if not as_payoffs:
            raise InputError("an .nfg file holds payoffs; give it as payoffs", source.name, 1)
        return payoff_matrix(parse_nfg(decode(content.read(), source.name), source.name))
    return as_matrix(parse_table(content, options), options)


def _from_npy(stream: BinaryIO, name: str, minus_infinity: bool) -> Matrix:
    try:
        first_version = np.lib.format.read_magic(stream) == (1, 0)
        if first_version:
            shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        else:
            shape, _, dtype = np.lib.format.read_array_header_2_0(stream)
        if len(shape) != 2 or 0 in shape or dtype.kind not in "biuf":
            found = f"{dtype} of shape {shape}"
            raise InputError(f"this array is {found}; save a matrix of real numbers", name)
        limits.MATRIX_CELLS.enforce(math.prod(shape), name)
        stream.seek(0)
        array = np.load(stream, allow_pickle=False)
    except ValueError as error:
        raise InputError(f"cannot read this array ({error}); save it again", name) from None
    values = array.astype(np.float64, copy=False)
    least = -np.inf if minus_infinity else -limits.LARGEST_NUMBER
    if not least <= values.min() <= values.max() <= limits.LARGEST_NUMBER:
        row, column = np.argwhere(~((least <= values) & (values <= limits.LARGEST_NUMBER)))[0]
        place = f"row {row + 1}, column {column + 1} holds {values[row, column]}"
        raise InputError(f"{place}; use finite numbers up to {limits.LARGEST_NUMBER:g}", name)
    digits = array.view(np.uint8) if dtype.kind == "b" else array
    return Matrix(values, lambda: _as_printed(digits))


def _as_printed(array: NDArray[Any]) -> ExactEntries:
    distinct, places = np.unique(array, return_inverse=True)
    entries: ExactEntries = np.array([Fraction(str(x)) for x in distinct], object)[places].tolist()
    return entries
