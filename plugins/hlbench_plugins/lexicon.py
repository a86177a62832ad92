"""Word lists in the form of `Document.terms`."""

from hlbench.text import STOP_WORDS, term

STOP_TERMS = frozenset(map(term, STOP_WORDS))
