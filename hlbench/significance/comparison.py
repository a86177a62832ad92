"""Differences between systems that were scored on the same documents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from hlbench.errors import UsageError
from hlbench.significance import p_values
from hlbench.significance.resampling import Floats, bootstrap_means, flipped_sums

TestName = Literal["sign-flip", "wilcoxon", "t"]
TESTS: tuple[TestName, ...] = get_args(TestName)

# Scores this close, relative to a pair's largest, are one score reached by different roundings.
_RELATIVE_NOISE = 1e-11


@dataclass(frozen=True)
class Difference:
    """How the first system of a pair compares with the second."""

    difference: float
    """The first's mean minus the second's."""
    interval: tuple[float, float]
    """The 95% paired percentile bootstrap interval of the difference."""
    p: float
    p_adjusted: float
    """After Holm's correction over all the pairs that were compared together."""
    wins: int
    ties: int
    losses: int


def compare_pairs(
    scores: ArrayLike,
    pairs: Sequence[tuple[int, int]],
    *,
    test: TestName = "sign-flip",
    draws: int = 10_000,
    seed: int = 0,
) -> list[Difference]:
    """Compare pairs of rows of `scores`, a table of systems by documents, with a two-sided test.

    Apart from `p_adjusted`, a pair's result depends only on its two rows, `draws` and `seed`.
    """
    if test not in TESTS:
        raise UsageError(f"Unknown significance test {test!r}. Choose from: {', '.join(TESTS)}.")
    if len(pairs) == 0:
        return []
    table = _checked(scores, draws)
    if not all(0 <= system < len(table) for pair in pairs for system in pair):
        raise UsageError(f"Pairs must be of row numbers from 0 to {len(table) - 1}.")
    means = bootstrap_means(table, draws, seed)
    flipped = cache(lambda: flipped_sums(table, draws, seed))
    found = [_compare(table, pair, test, means, flipped) for pair in pairs]
    adjusted = p_values.holm([result.p for result in found])
    return [replace(result, p_adjusted=p) for result, p in zip(found, adjusted, strict=True)]


def intervals(
    scores: ArrayLike, *, draws: int = 10_000, seed: int = 0
) -> list[tuple[float, float]]:
    """The 95% percentile bootstrap interval of the mean of each row of `scores`."""
    return [_middle_95(means) for means in bootstrap_means(_checked(scores, draws), draws, seed)]


def _compare(
    table: Floats,
    pair: tuple[int, int],
    test: TestName,
    means: Floats,
    flipped: Callable[[], Floats],
) -> Difference:
    first, second = pair
    noise = _RELATIVE_NOISE * float(np.abs(table[[first, second]]).max())
    differences = _denoised(table[first] - table[second], noise)
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    if test == "wilcoxon":
        p = p_values.wilcoxon(differences, noise)
    elif test == "t":
        p = p_values.paired_t(differences, noise)
    elif wins + losses <= p_values.MOST_ENUMERATED:
        p = p_values.exact_sign_flip(differences, noise)
    else:
        p = p_values.sampled_sign_flip(differences, flipped()[first] - flipped()[second], noise)
    return Difference(
        difference=float(_denoised(differences.mean(), noise)),
        interval=_middle_95(_denoised(means[first] - means[second], noise)),
        p=p,
        p_adjusted=p,
        wins=wins,
        ties=len(differences) - wins - losses,
        losses=losses,
    )


def _denoised(differences: Floats, noise: float) -> Floats:
    return np.where(np.abs(differences) > noise, differences, 0.0)


def _middle_95(values: Floats) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)


def _checked(scores: ArrayLike, draws: int) -> Floats:
    table = np.asarray(scores, dtype=np.float64)
    if table.ndim != 2 or table.shape[1] == 0:
        raise UsageError("Scores must be a table of systems by documents, with a document or more.")
    if not np.isfinite(table).all():
        raise UsageError("Scores must be finite. Leave out the documents that have no score.")
    if draws < 1:
        raise UsageError(f"The number of draws must be at least 1, not {draws}.")
    return table
