"""Labelled sentences, and the training loop that both models of cuts share."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray

from hlbench import Document, progress
from hlbench.search import whole
from hlbench.search.tokens import Integers, Tokens
from tests.benchmarks.gum import Tree

from .cut_labels import BROKEN, GRADES, WHOLE, grade_spans

MOST_TAGS = 64
FEWEST_TOKENS = 3
_CERTAIN = np.eye(GRADES, dtype=np.float16)


class Lesson(NamedTuple):
    """A sentence, with its labels once it has them."""

    text: str
    tokens: Tokens
    grades: NDArray[np.float16] = np.empty(0, np.float16)
    """The chance of each grade, for the span from token `i` to token `j`."""
    tags: Integers = np.empty(0, np.int64)
    """Each token's part of speech and relation, which are learnt on the side."""

    @classmethod
    def of(cls, text: str) -> Self:
        """A sentence without labels."""
        return cls(text, whole(Document("", text)).tokens)

    @property
    def size(self) -> int:
        """The number of tokens."""
        return len(self.tokens.words)

    def labelled(self, grades: NDArray[Any], tags: Integers) -> Self:
        """With these labels, except that a part of a word is broken and the sentence is whole."""
        gaps = np.diff(self.tokens.words, prepend=-1, append=-1) != 0
        grades = grades.astype(np.float16)
        grades[~(gaps[:-1, None] & gaps[1:])] = _CERTAIN[BROKEN]
        grades[0, -1] = _CERTAIN[WHOLE]
        return self._replace(grades=grades, tags=tags)


def gold_lessons(trees: Sequence[Tree]) -> Iterator[Lesson]:
    """The trees' labels, moved from their words to the model's tokens."""
    parts_of_speech = sorted({word.tag for tree in trees for word in tree.words})
    relations = sorted({word.kind for tree in trees for word in tree.words})
    for tree in trees:
        lesson = Lesson.of(tree.text)
        if lesson.size < FEWEST_TOKENS or not tree.words:
            continue
        starts, ends = Document("", tree.text).word_offsets[lesson.tokens.words].T
        firsts = np.searchsorted([word.end for word in tree.words], starts, "right")
        lasts = np.searchsorted([word.start for word in tree.words], ends) - 1
        firsts, lasts = firsts.clip(max=len(tree.words) - 1), lasts.clip(0)
        words = (tree.words[first] for first in firsts)
        tags = [(parts_of_speech.index(word.tag), relations.index(word.kind)) for word in words]
        yield lesson.labelled(_CERTAIN[grade_spans(tree)[firsts[:, None], lasts]], np.array(tags))


def batches(lessons: Sequence[Lesson], size: int, random: np.random.Generator) -> list[list[int]]:
    """The indexes of one pass, in batches of like length."""
    lengths = np.array([lesson.size for lesson in lessons]) * random.uniform(1, 1.2, len(lessons))
    parts = np.array_split(lengths.argsort(), len(lessons) // size)
    return [parts[part].tolist() for part in random.permutation(len(parts))]


def possible_spans(lessons: Sequence[Lesson]) -> tuple[torch.Tensor, torch.Tensor]:
    """Masks of a padded batch: of its tokens, and of its spans of three tokens or more."""
    sizes = torch.tensor([lesson.size for lesson in lessons])
    real = torch.arange(int(sizes.max())) < sizes[:, None]
    return real, (real[:, :, None] & real[:, None]).triu(FEWEST_TOKENS - 1)


def padded_grades(lessons: Sequence[Lesson]) -> torch.Tensor:
    """The grades of a batch."""
    longest = max(lesson.size for lesson in lessons)
    grades = np.zeros((len(lessons), longest, longest, GRADES), np.float16)
    for padded, lesson in zip(grades, lessons, strict=True):
        padded[: lesson.size, : lesson.size] = lesson.grades
    return torch.from_numpy(grades).float()


def fit(
    model: torch.nn.Module,
    loss: Callable[[Sequence[int]], torch.Tensor],
    lessons: Sequence[Lesson],
    epochs: int,
    batch_size: int,
    learning_rate: float,
) -> None:
    """Train by AdamW. `loss` sums over the lessons whose indexes it is given."""
    random, steps = np.random.default_rng(0), epochs * (len(lessons) // batch_size)
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, learning_rate, steps, pct_start=0.1)
    model.train()
    with progress("training", epochs * len(lessons)) as bar:
        for _ in range(epochs):
            for batch in batches(lessons, batch_size, random):
                optimizer.zero_grad()
                (loss(batch) / batch_size).backward()
                torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
                optimizer.step()
                schedule.step()
                bar.update(len(batch))
    model.eval()
