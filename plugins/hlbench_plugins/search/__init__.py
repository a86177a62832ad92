"""The span search that `salience`, `salience-encoder` and `oracle-best` share."""

from .candidates import MIN_WORDS, Unit, find_candidates

__all__ = ["MIN_WORDS", "Unit", "find_candidates"]
