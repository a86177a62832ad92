"""Turn scores into readable spans. Most plugins need only `select`."""

from .candidates import Unit, fallback_candidates, find_candidates, group_overlapping, shortlist
from .choice import Gains, Limits, choose
from .passages import Ngrams, Passage, Runs, copies_in, sections, whole
from .selection import select

__all__ = [
    "Gains",
    "Limits",
    "Ngrams",
    "Passage",
    "Runs",
    "Unit",
    "choose",
    "copies_in",
    "fallback_candidates",
    "find_candidates",
    "group_overlapping",
    "sections",
    "select",
    "shortlist",
    "whole",
]
