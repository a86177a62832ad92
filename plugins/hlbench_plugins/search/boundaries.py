"""Where in a sentence a span may start and stop, and still read whole.

Every rule asks for evidence from English function words, so that a sentence in another language
is left in one piece.
"""

import numpy as np
from numpy.typing import NDArray

from hlbench.compiled import compiled

from . import roles as r
from .syntax import Flags

_NO_SUBJECT = (
    r.PREPOSITION | r.COORDINATOR | r.SUBORDINATOR | r.RELATIVE | r.THAT | r.CONDITION
    | r.VERB | r.PARTICIPLE | r.ADVERB | r.TIME
)  # fmt: skip
_INTRODUCTION = r.PREPOSITION | r.SUBORDINATOR | r.LINK | r.ADVERB | r.PARTICIPLE | r.TIME
_LONGEST_SUBJECT = 8
_LONGEST_DATELINE = 10


@compiled
def find_starts(roles: Flags, verbs: NDArray[np.bool_], ahead: Flags) -> NDArray[np.bool_]:
    """Which words begin the subject of a clause that can stand alone."""
    starts = np.zeros(len(roles), np.bool_)
    before = earlier = marks = phrase = 0  # the last two words, marks since, the phrase's opener
    had_verb = had_main_verb = conditional = reported = False
    for index, here in enumerate(roles):
        if not here & r.WORD:
            marks |= here
            continue
        subject = here & r.PRONOUN != 0 or not here & _NO_SUBJECT
        has_verb = 0 < ahead[index] <= _LONGEST_SUBJECT or (verbs[index] and here & r.PRONOUN != 0)
        clause = subject and has_verb
        if marks & r.COLON:
            starts[index] = not (before & here & r.NUMBER or here & r.RELATIVE)
        elif marks & r.DASH:
            starts[index] = clause or (not had_verb and index <= _LONGEST_DATELINE and subject)
        elif marks & r.COMMA:
            introduced = phrase & _INTRODUCTION != 0 and not had_main_verb
            plain_subject = here & (r.PRONOUN | r.DETERMINER) != 0 and not had_verb
            quoted = marks & r.QUOTE != 0 and before & r.REPORTING != 0
            starts[index] = quoted or (introduced and (clause or plain_subject))
        elif marks & r.CLOSING and not had_verb and index <= _LONGEST_DATELINE:
            starts[index] = here & (r.DETERMINER | r.PRONOUN) != 0 or roles[0] & r.OPENING != 0
        elif before & r.THAT:
            starts[index] = reported and subject
        elif before & r.REPORTING or (before & r.TIME and earlier & r.REPORTING):
            starts[index] = clause
        elif before & (r.COORDINATOR | r.LINK) and earlier == 0:
            starts[index] = subject
        elif before & r.COORDINATOR:
            starts[index] = clause and had_verb and (here & r.PRONOUN != 0 or phrase == before)
        elif before & r.SUBORDINATOR:
            starts[index] = clause and had_verb and not earlier & r.SUBORDINATOR
        # What hangs on an "if" would read as a fact without it.
        starts[index] &= not conditional
        if before == 0 or marks & r.PAUSE or (earlier == 0 and before & r.COORDINATOR):
            phrase = here
        conditional |= here & r.CONDITION != 0
        reported = here & r.REPORTING != 0 or (reported and not verbs[index])
        had_verb |= verbs[index]
        had_main_verb |= verbs[index] and not phrase & (r.SUBORDINATOR | r.RELATIVE)
        earlier, before, marks = before, here, 0
    return starts


@compiled
def find_ends(roles: Flags, verbs: NDArray[np.bool_], ahead: Flags) -> NDArray[np.bool_]:
    """Which words are followed by something that the clause can do without."""
    ends = np.zeros(len(roles), np.bool_)
    last, marks, since_verb, paired = -1, 0, 0, False
    for index, here in enumerate(roles):
        if not here & r.WORD:
            marks |= here
            continue
        if last >= 0 and not (roles[last] & r.NEEDS_MORE or marks & r.HYPHEN):
            following = roles[index + 1] if index + 1 < len(roles) else 0
            after_verb = roles[last] & (r.VERB | r.PARTICIPLE) != 0 or since_verb == 0
            orphans_verb = ahead[index] >= 0
            if marks & (r.DASH | r.COLON | r.OPENING):
                ends[last] = not (roles[last] & here & r.NUMBER or orphans_verb)
                ends[last] |= marks & r.DASH != 0 and not after_verb
            elif marks & r.COMMA:
                ends[last] = not (verbs[index] and not here & r.REPORTING)
                ends[last] &= not (_continues_list(roles, verbs, index) or paired)
            elif here & r.COORDINATOR:
                predicate = following & (r.VERB | r.PRONOUN | r.ADVERB | r.PARTICIPLE) != 0
                ends[last] = not (paired or after_verb) and (predicate or ahead[index + 1] >= 0)
            elif here & r.SUBORDINATOR:
                clause = ahead[index + 1] >= 0 or not here & r.DANGLING
                ends[last] = clause and not (after_verb and here & r.DANGLING)
            elif here & r.ADJUNCT:
                ends[last] = not (after_verb or orphans_verb or paired or following & r.PREPOSITION)
        paired = here & r.PAIRING != 0 or (paired and not here & r.COORDINATOR)
        since_verb = 0 if verbs[index] else since_verb + 1
        last, marks = index, 0
    return ends


@compiled
def _continues_list(roles: Flags, verbs: NDArray[np.bool_], index: int) -> bool:
    """Whether the words after a comma are one more item, as in "red, white and blue"."""
    if roles[index] & (_NO_SUBJECT | r.PRONOUN | r.NUMBER) and not roles[index] & r.COORDINATOR:
        return False
    for later in range(index, min(index + _LONGEST_SUBJECT, len(roles) - 1)):
        if verbs[later] or roles[later] & r.RELATIVE:
            return False
        if roles[later] & r.COORDINATOR and later > index:
            return True
    return False
