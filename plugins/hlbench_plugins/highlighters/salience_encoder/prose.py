"""Ordinary prose again from atoms, so that every edition of a text reaches the encoder alike.

A cased encoder has seen little like "smith 's 21 - year - old son", and spends more pieces on it.
"""

from collections.abc import Iterable, Sequence

from hlbench.neural import WordPieces

from ...search.tokens import is_token

_NO_SPACE_BEFORE = frozenset(",.:;!?%)]}-/")
_NO_SPACE_AFTER = frozenset("([{$£€¥#@-/")
_CLITICS = frozenset(["s", "t", "d", "m", "ll", "re", "ve"])
_QUOTES = frozenset("'\"")
_INFLECTIONS = ("ing", "ed")
_LONGEST_ATOM = 40
_REMEMBERED_ATOMS = 1 << 18


class Capitals(dict[str, str]):
    """Each lower-case atom in the case that the tokenizer's vocabulary knows best."""

    def __init__(self, tokenizer: WordPieces) -> None:
        self.tokenizer = tokenizer

    def __missing__(self, atom: str) -> str:
        if len(self) > _REMEMBERED_ATOMS:
            self.clear()
        short = atom[:_LONGEST_ATOM].encode(errors="replace").decode()  # lone surrogates
        # A word that no case spells in one piece is most often a name, unless it is inflected.
        cases = [short.capitalize(), short][:: -1 if atom.endswith(_INFLECTIONS) else 1]
        self[atom] = best = min([*cases, short.upper()], key=self._rarity)
        return best

    def _rarity(self, word: str) -> tuple[int, int]:
        """Vocabularies list their commonest pieces first."""
        ids = self.tokenizer.split([word]).ids
        return len(ids), int(ids[0]) if len(ids) == 1 else 0


def write(sentences: Iterable[Sequence[str]], capitals: Capitals) -> Iterable[list[str]]:
    """Each sentence's atoms as they are printed, with a space before them where one belongs."""
    open_quotes: set[str] = set()
    for atoms in sentences:
        printed, opening, spaced = [], True, True
        for index, atom in enumerate(atoms):
            word = capitals[atom]
            if _continues_word(atoms, index):
                word, spaced = word.lower(), False
            elif opening and is_token(atom):
                word, opening = word[0].upper() + word[1:], False
            opens = atom in _NO_SPACE_AFTER
            if atom in _QUOTES and not _continues_word(atoms, index):
                opens = _opens_quote(atom, atoms[index - 1] if index else "", open_quotes)
                spaced &= opens
            printed.append(" " * (spaced and atom not in _NO_SPACE_BEFORE) + word)
            spaced = not opens
        yield printed


def _continues_word(atoms: Sequence[str], index: int) -> bool:
    """Whether the atom is part of a clitic, as in "didn't", or follows the mark in "3,000"."""
    if not index:
        return False
    before, atom, *after = atoms[index - 1 : index + 3]
    if atom == "n":
        return after == ["'", "t"]
    if atom == "'":
        return bool(after) and after[0] in _CLITICS
    if before == "'":
        return atom in _CLITICS
    return before in ",.:" and atom.isdigit() and index > 1 and atoms[index - 2].isdigit()


def _opens_quote(mark: str, before: str, open_quotes: set[str]) -> bool:
    possessive = mark == "'" and before.endswith("s")
    opens = before in ("", ":") or not (mark in open_quotes or possessive)
    (open_quotes.add if opens else open_quotes.discard)(mark)
    return opens
