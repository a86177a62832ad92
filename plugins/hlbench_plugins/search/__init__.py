"""The span search that `salience`, `salience-encoder` and `oracle-best` share."""

from .candidates import MIN_WORDS, Runs, Unit, find_candidates
from .choice import UNLIMITED, Gains, Limits, choose
from .passages import Ngrams, Passage, copies_in, sections, whole
from .roles import may_end_span

__all__ = [
    "MIN_WORDS",
    "UNLIMITED",
    "Gains",
    "Limits",
    "Ngrams",
    "Passage",
    "Runs",
    "Unit",
    "choose",
    "copies_in",
    "find_candidates",
    "may_end_span",
    "sections",
    "whole",
]
