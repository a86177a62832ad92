"""Two-sided p-values from one pair's differences, in which ties are exactly 0.

`noise` is the largest gap between two scores that rounding can explain.
"""

import sys
from collections.abc import Sequence

import numpy as np

from hlbench.significance.resampling import Floats, signed_sums

MOST_ENUMERATED = 30
"""Up to this many differing documents, the sign-flip test tries every assignment of signs."""


def exact_sign_flip(differences: Floats, noise: float) -> float:
    """The share of all assignments of signs whose sum is as far from 0 as the observed one."""
    differing = differences[differences != 0]
    threshold = abs(differing.sum()) - noise * len(differing)
    if threshold <= 0:
        return 1.0
    # Sums of two halves meet in the middle; the lower tail mirrors the upper.
    left, right = (np.sort(signed_sums(half)) for half in np.array_split(differing, 2))
    upper_tail = (len(right) - np.searchsorted(right, threshold - left)).sum()
    return float(2 * upper_tail / 2 ** len(differing))


def sampled_sign_flip(differences: Floats, flipped: Floats, noise: float) -> float:
    """The same share among the sums `flipped`, with the observed signs as one more draw."""
    threshold = abs(differences.sum()) - noise * len(differences)
    return float((np.count_nonzero(np.abs(flipped) >= threshold) + 1) / (len(flipped) + 1))


def wilcoxon(differences: Floats, noise: float) -> float:
    """SciPy's signed-rank test over the documents that differ."""
    from scipy import stats

    differing = differences[differences != 0]
    if len(differing) < 2:
        return 1.0
    # Only signs and ranks matter, so sizes within noise of each other become one level.
    differing = differing[np.argsort(np.abs(differing))]
    levels = np.cumsum(np.diff(np.abs(differing), prepend=-np.inf) > noise)
    return _above_zero(stats.wilcoxon(np.sign(differing) * levels).pvalue)


def paired_t(differences: Floats, noise: float) -> float:
    """SciPy's paired t test."""
    from scipy import stats

    if len(differences) < 2 or not differences.any():
        return 1.0
    if np.ptp(differences) <= noise:  # no variance, so the statistic is infinite
        return _above_zero(0.0)
    return _above_zero(stats.ttest_1samp(differences, 0).pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, which bounds the chance of any false positive in a family."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return [float(p) for p in adjusted]


def _above_zero(p: float) -> float:
    return max(float(p), sys.float_info.min)
