"""Whether systems really differ: paired tests, Holm's correction and bootstrap intervals."""

from hlbench.significance.comparison import TESTS, Difference, TestName, compare_pairs, intervals

__all__ = ["TESTS", "Difference", "TestName", "compare_pairs", "intervals"]
