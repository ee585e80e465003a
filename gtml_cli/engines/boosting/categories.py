"""Which categories a rule may name. A column of identifiers would fit any labels at all."""

import math

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices

_FEW_CATEGORIES, _FEW_SINGLES = 16, 4
# A category is common if it has this many rows, and this share of them.
_COMMON_ROWS, _COMMON_SHARE = 10, 1 / 200
_STANDARD_ERRORS = 4


def usable_categories(values: Floats, labels: Indices, classes: int) -> Floats:
    """All of a few. Of many: those that repeat, if the label depends on them; else common ones."""
    is_present = ~np.isnan(values)
    codes, labels = values[is_present].astype(np.intp), labels[is_present]
    sizes = np.bincount(codes)
    singles = np.count_nonzero(sizes == 1)
    is_unique = singles > max(_FEW_SINGLES, len(codes) / 2)
    least = 1.0
    if is_unique or np.count_nonzero(sizes) > _FEW_CATEGORIES:
        common = max(_COMMON_ROWS, _COMMON_SHARE * len(codes))
        least = 2 if _tells_labels(codes, labels, sizes, classes) else common
    return np.flatnonzero(sizes >= least).astype(np.float64)


def _tells_labels(codes: Indices, labels: Indices, sizes: Indices, classes: int) -> bool:
    """Pearson's test of independence, on the categories that repeat."""
    repeats = sizes[codes] > 1
    codes, labels = codes[repeats], labels[repeats]
    totals = np.bincount(labels, minlength=classes)
    freedom = (np.count_nonzero(sizes > 1) - 1) * (np.count_nonzero(totals) - 1)
    if len(codes) == 0 or freedom == 0:
        return False
    cells, counts = np.unique(codes * classes + labels, return_counts=True)
    expected = sizes[cells // classes] * totals[cells % classes] / len(codes)
    chi_squared = float((counts**2 / expected).sum()) - len(codes)
    return bool(chi_squared > freedom + _STANDARD_ERRORS * math.sqrt(2 * freedom))
