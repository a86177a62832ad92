"""Which spans of a gold tree read whole: the labels that the cut model learns.

This asks more than that a span is not broken. It must be a clause that its sentence asserts, and
may leave out only what that clause can do without.
"""

import re

import numpy as np
from numpy.typing import NDArray

from tests.benchmarks.gum import Tree, Word

BROKEN, AWKWARD, WHOLE = range(GRADES := 3)


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_REPORTING = _words("""
    say add tell confirm reveal announce explain report note hear show find suggest admit insist
    believe warn claim state write emerge argue demonstrate think fear conclude discover indicate
    know mean realize learn observe point recall acknowledge feel understand see remember notice
""")
_FACTUAL_MARKERS = _words("after although as because since though when whereas while whilst so")
_BINDING_MARKERS = _words("than that whether until till of from for about at in on into with like")
_HEDGES = _words("perhaps maybe probably possibly allegedly hopefully only otherwise rarely hardly")
_SETTINGS = _words("in at on during after before despite amid follow following near include since")
_COMPANIONS = _words("with for by over while under across outside throughout through via within")
_LOOSE = _words("discourse parataxis vocative reparandum dep list")
_PAUSE = re.compile(r"[,;:(\[–—]|\s-+\s|--")


def grade_spans(tree: Tree) -> NDArray[np.int8]:
    """The grade of the span from word `i` to word `j`, both included."""
    count = len(tree.words)
    indexes, heads = np.arange(count), np.array([word.head for word in tree.words])
    first, last = indexes[:, None, None], indexes[None, :, None]
    inside, head_inside = (first <= indexes) & (indexes <= last), (first <= heads) & (heads <= last)
    tops, left_out = inside & ~head_inside, head_inside & ~inside
    stands = np.array([_stands_alone(tree, index) for index in range(count)])
    optional = np.array([_is_optional(tree, index) for index in range(count)])
    needed = np.array([tree.is_needed(index) for index in range(count)])
    unbroken = (tops.sum(2) == 1) & ~(left_out & needed).any(2)
    whole = unbroken & (tops & stands).any(2) & ~(left_out & ~optional).any(2)
    for index, word in enumerate(tree.words):
        opens_clause = word.kind in ("cc", "mark") or word.tag == "WRB"
        if opens_clause and word.head >= 0 and tree.words[word.head].head >= 0:
            whole[: index + 1] &= ~tops[: index + 1, :, word.head]
    return np.select([whole, unbroken], [WHOLE, AWKWARD], BROKEN).astype(np.int8)


def _stands_alone(tree: Tree, index: int) -> bool:
    """Whether the word heads a clause that the sentence asserts, or reports someone to."""
    word = tree.words[index]
    if word.head < 0:
        return True
    if not (tree.children(index, "nsubj", "csubj", "expl") and _stands_alone(tree, word.head)):
        return False
    if word.kind in ("conj", "parataxis"):
        return not any(each.lemma in ("or", "nor") for each in tree.children(index, "cc"))
    if _is_negated(tree, word.head):
        return False
    if word.kind == "ccomp":
        asks = any(
            each.tag.startswith("W") or each.lemma == "whether" for each in tree.children(index)
        )
        return tree.words[word.head].lemma in _REPORTING and not asks
    markers = [
        each.lemma for each in tree.children(index) if each.kind == "mark" or each.tag == "WRB"
    ]
    past = any(each.tag == "VBD" for each in [word, *tree.children(index, "aux", "cop")])
    factual = len(markers) == 1 and markers[0] in _FACTUAL_MARKERS
    return (
        word.relation == "advcl"
        and factual
        and (past or markers[0] not in ("when", "after", "as", "so"))
    )


def _is_optional(tree: Tree, index: int) -> bool:
    """Whether the word's head can do without the word and all that depends on it."""
    word = tree.words[index]
    if word.head < 0 or tree.is_needed(index) or word.lemma in _HEDGES:
        return False
    if index < word.head:
        adverbial = word.kind in ("advmod", "obl", "advcl", "cc", "mark") or word.kind in _LOOSE
        return adverbial and _stands_alone(tree, word.head)
    start = _leftmost(tree, index)
    before = tree.words[max(start - 1, 0)]
    paused = bool(_PAUSE.search(tree.text, before.end, tree.words[start].start))
    if word.kind == "conj":
        is_predicate = word.tag.startswith("V") or bool(tree.children(index, "nsubj", "cop"))
        paired = any(each.relation == "cc:preconj" for each in tree.children(word.head))
        choice = any(each.lemma in ("or", "nor") for each in tree.children(index, "cc"))
        return (
            is_predicate and not (paired or choice) and (paused or not before.tag.startswith("V"))
        )
    if paused or word.kind in _LOOSE:
        return True
    if _is_negated(tree, word.head) or any(map(_ranks, tree.words[max(word.head - 3, 0) : start])):
        return False  # "did not go | until May" and "the first to win | in Paris"
    openers = {each.lemma for each in tree.children(index, "case", "mark")}
    after_noun = before.tag.startswith(("NN", "CD", "PRP"))
    if word.kind == "advcl":
        return not openers & _BINDING_MARKERS and (
            after_noun or bool(openers & _FACTUAL_MARKERS - {"as"})
        )
    if word.kind == "obl":
        return after_noun and openers <= _SETTINGS | _COMPANIONS
    return word.kind == "nmod" and after_noun and bool(openers) and openers <= _SETTINGS - {"on"}


def _is_negated(tree: Tree, index: int) -> bool:
    return any(each.negates for each in tree.children(index))


def _ranks(word: Word) -> bool:
    return word.tag in ("JJS", "RBS") or word.lemma in ("first", "only")


def _leftmost(tree: Tree, index: int) -> int:
    earlier = [place for place, word in enumerate(tree.words[:index]) if word.head == index]
    return _leftmost(tree, earlier[0]) if earlier else index
