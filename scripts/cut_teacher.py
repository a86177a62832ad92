"""A large model of cuts, which learns GUM's labels and then labels more text for the small one.

GUM alone is too little for a model that must learn English syntax from nothing. BERT knows it.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from hlbench import Document, neural

from .cut_labels import GRADES
from .cut_lessons import MOST_TAGS, Lesson, batches, fit, padded_grades, possible_spans

BERT = "google-bert/bert-base-uncased"
_LAYERS = 7  # the middle layers know most about syntax
_WIDTH, _PAIR_WIDTH = 256, 64
_EPOCHS, _BATCH_SENTENCES, _LEARNING_RATE, _DROPOUT = 10, 32, 3e-3, 0.25
_CPU = torch.device("cpu")


class Bert:
    """Describes the tokens of sentences."""

    def __init__(self) -> None:
        self._tokenizer = neural.load_tokenizer(BERT)
        self._encoder = neural.for_prediction(neural.load_encoder(BERT, layers=_LAYERS), _CPU)

    @torch.no_grad()
    def states(self, lessons: Sequence[Lesson]) -> Iterator[torch.Tensor]:
        """For each token of each sentence, the state of its word's first piece."""
        pieces = [self._tokenizer.split(Document("", lesson.text).words) for lesson in lessons]
        rows = [self._tokenizer.wrap(each.ids) for each in pieces]
        found = neural.hidden_states(self._encoder, rows, _CPU)
        for lesson, each, states in zip(lessons, pieces, found, strict=True):
            yield states[each.bounds[lesson.tokens.words] + len(self._tokenizer.opening)]


class Teacher(nn.Module):
    """Two layers of LSTM over BERT's states."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.reduce = nn.Sequential(
            nn.Dropout(_DROPOUT), nn.Linear(size, _WIDTH), nn.GELU(), nn.Dropout(_DROPOUT)
        )
        self.lstm = nn.LSTM(
            _WIDTH, _WIDTH // 2, 2, batch_first=True, dropout=_DROPOUT, bidirectional=True
        )
        self.firsts, self.lasts = nn.Linear(_WIDTH, _PAIR_WIDTH), nn.Linear(_WIDTH, _PAIR_WIDTH)
        self.grades, self.tags = nn.Linear(_PAIR_WIDTH, GRADES), nn.Linear(_WIDTH, 2 * MOST_TAGS)

    def forward(self, sentences: Sequence[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits of each span's grade, and of each token's two tags."""
        # Padding leads as well as follows, so that the LSTM learns where a sentence ends from it.
        padded = functional.pad(nn.utils.rnn.pad_sequence(list(sentences), True), (0, 0, 1, 1))
        with neural.mixed_precision(_CPU):
            reduced = self.reduce(padded.float())
            states = (reduced + self.lstm(reduced)[0])[:, 1:-1]
            pairs = self.firsts(states)[:, :, None] + self.lasts(states)[:, None]
            grades, tags = self.grades(pairs.relu()), self.tags(states)
        return grades.float(), tags.float().unflatten(2, (2, MOST_TAGS))


def train_teacher(bert: Bert, lessons: Sequence[Lesson]) -> Teacher:
    """A teacher that has learnt these gold labels."""
    states = list(bert.states(lessons))
    teacher = Teacher(states[0].shape[1])

    def loss(batch: Sequence[int]) -> torch.Tensor:
        chosen = [lessons[index] for index in batch]
        grades, tags = teacher([states[index] for index in batch])
        real, spans = possible_spans(chosen)
        gold_tags = torch.from_numpy(np.concatenate([lesson.tags for lesson in chosen]))
        of_tags = functional.cross_entropy(tags[real].mT, gold_tags, reduction="sum")
        return of_tags - (grades[spans].log_softmax(1) * padded_grades(chosen)[spans]).sum()

    fit(teacher, loss, lessons, _EPOCHS, _BATCH_SENTENCES, _LEARNING_RATE)
    return teacher


@torch.no_grad()
def taught(bert: Bert, teacher: Teacher, lessons: Sequence[Lesson]) -> Iterator[Lesson]:
    """The sentences, in another order, with the teacher's labels."""
    for batch in batches(lessons, _BATCH_SENTENCES, np.random.default_rng(0)):
        chosen = [lessons[index] for index in batch]
        grades, tags = teacher(list(bert.states(chosen)))
        for lesson, chances, best in zip(chosen, grades.softmax(3), tags.argmax(3), strict=True):
            yield lesson.labelled(
                chances[: lesson.size, : lesson.size].numpy(), best[: lesson.size].numpy()
            )
