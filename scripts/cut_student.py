"""The model of hlbench/search/cut_model.py in torch, and its training."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from hlbench import Document, neural
from hlbench.search import cut_model, whole
from hlbench.search.cut_model import Inputs
from hlbench.search.tokens import MARKS, SHAPES, Integers

from .cut_labels import WHOLE
from .cut_lessons import MOST_TAGS, Lesson, fit, padded_grades, possible_spans
from .cut_teacher import BERT

VOCABULARY, VECTOR_SIZE = 16_000, 192
WIDTH, MEMORY, PAIR_SIZE = 32, 16, 7
EPOCHS, BATCH_SENTENCES, LEARNING_RATE = 20, 64, 1e-2
HIDDEN_WORDS, UNPUNCTUATED, TAG_WEIGHT = 0.03, 0.06, 0.1
GRADE_WEIGHTS = torch.tensor([3.0, 0.7, 1.0])
"""To take a broken span for whole is the worst mistake."""


def word_vectors() -> tuple[Integers, torch.Tensor]:
    """The sorted forms of the commonest English words, and BERT's input vector of each, reduced."""
    pieces = neural.load_tokenizer(BERT).tokenizer.get_vocab()
    words = sorted((word for word in pieces if word.isascii() and word.isalpha()), key=pieces.get)
    forms = cut_model.forms_of(whole(Document("", " ".join(words[:VOCABULARY]))).tokens)
    vocabulary, firsts = np.unique(forms, return_index=True)
    table = neural.load_model(BERT).get_input_embeddings().weight.detach()
    vectors = table[[pieces[words[first]] for first in firsts]]
    vectors = vectors - vectors.mean(0)
    vectors = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -VECTOR_SIZE:]
    return vocabulary, vectors / vectors.std()


class Remember(torch.autograd.Function):
    """`cut_model.remember`, whose gradient is the same sum with the two directions exchanged."""

    @staticmethod
    def forward(context: Any, gates: Any, values: Any, joined: Any) -> torch.Tensor:
        memories = cut_model.remember(gates.numpy(), values.numpy(), joined.numpy())
        context.save_for_backward(gates, torch.from_numpy(memories), joined)
        return torch.from_numpy(memories)

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        gates, memories, joined = context.saved_tensors
        exchanged = (each.roll(MEMORY, 1).numpy() for each in (gates, gradient))
        of_values = torch.from_numpy(cut_model.remember(*exchanged, joined.numpy())).roll(MEMORY, 1)
        return of_values * memories, of_values, None


class Student(nn.Module):
    """The weights. Tables are computed from word vectors and marks' bits until they are shipped."""

    def __init__(self) -> None:
        super().__init__()
        self.vocabulary, vectors = word_vectors()
        self.vectors = functional.pad(vectors, (0, 0, SHAPES, 0))
        self.shapes = torch.from_numpy(np.append(np.arange(SHAPES), self.vocabulary % SHAPES))
        self.bits = (torch.arange(1 << len(MARKS))[:, None] >> torch.arange(len(MARKS)) & 1).float()
        self.of_shapes = nn.Parameter(0.05 * torch.randn(SHAPES, WIDTH))
        self.of_words = nn.Sequential(nn.Linear(VECTOR_SIZE, 256), nn.GELU(), nn.Linear(256, WIDTH))
        self.tags = nn.Linear(WIDTH, 2 * MOST_TAGS)
        shapes = dict.fromkeys(["marks_before", "marks_after"], (len(MARKS), WIDTH))
        shapes |= dict.fromkeys(cut_model.Scores._fields, (WIDTH, 1 + PAIR_SIZE))
        for layer in range(cut_model.LAYERS):
            shapes |= {f"self_{layer}": (WIDTH, WIDTH), f"memories_{layer}": (2 * MEMORY, WIDTH)}
            shapes |= dict.fromkeys([f"gates_{layer}", f"values_{layer}"], (WIDTH, 2 * MEMORY))
        weights = {name: 0.3 * torch.randn(size) / size[0] ** 0.5 for name, size in shapes.items()}
        # The model has no biases. Column 0 of the states starts near 1, and serves as them.
        self.of_shapes.data[:, 0] = 1
        for layer in range(cut_model.LAYERS):
            weights[f"gates_{layer}"][0].uniform_(0, 0.8)
        self.weights = nn.ParameterDict(weights)

    def tables(self, forms: torch.Tensor) -> dict[str, torch.Tensor]:
        """The weights as `cut_model.forward` takes them, with a row for each of these forms."""
        weights = dict(self.weights)
        weights["forms"] = self.of_words(self.vectors[forms]) + self.of_shapes[self.shapes[forms]]
        for name in ("marks_before", "marks_after"):
            weights[name] = self.bits @ weights[name]
        return weights

    def arrays(self) -> dict[str, NDArray[Any]]:
        """What is shipped."""
        weights = self.tables(torch.arange(len(self.vectors)))
        arrays = {name: each.detach().half().numpy() for name, each in weights.items()}
        return {**arrays, "vocabulary": self.vocabulary}

    def inputs_of(self, lesson: Lesson) -> Inputs:
        """What the model reads of a sentence."""
        everything = np.array([[0, len(lesson.tokens.word_kinds)]])
        return cut_model.inputs_of(lesson.tokens, everything, self.vocabulary)[0]

    def forward(self, lessons: Sequence[Lesson], read: Sequence[Inputs]) -> Any:
        """The logarithm of each span's chance, and the logits of each token's two tags."""
        columns = zip(*read, strict=True)
        forms, before, after, joined = (torch.from_numpy(np.concatenate(each)) for each in columns)
        if self.training:
            forms = torch.where(torch.rand(len(forms)) < HIDDEN_WORDS, self.shapes[forms], forms)
            if torch.rand(()) < UNPUNCTUATED:  # as in a transcript, where sentences run on
                before, after = torch.zeros_like(before), torch.zeros_like(after)
                joined |= torch.rand(len(joined)) < 0.75
        distinct, forms = forms.unique(return_inverse=True)
        weights, inputs = self.tables(distinct), Inputs(forms, before, after, joined)
        states = cut_model.forward(weights, inputs, _look_up, Remember.apply)
        real, spans = possible_spans(lessons)
        places = (real.flatten().cumsum(0) - 1).view_as(real)
        starts, ends = (rows[places] for rows in cut_model.scores_of(weights, states))
        logs = functional.logsigmoid(starts[..., 1:] @ ends[..., 1:].mT)
        logs += functional.logsigmoid(starts[..., :1]) + functional.logsigmoid(ends[..., :1]).mT
        return logs[spans], self.tags(states).unflatten(1, (2, MOST_TAGS))


def _look_up(table: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    return table.index_select(0, rows)


def span_loss(logs: torch.Tensor, lessons: Sequence[Lesson]) -> torch.Tensor:
    """Cross-entropy, from the logarithms of the chances."""
    weights = padded_grades(lessons)[possible_spans(lessons)[1]] * GRADE_WEIGHTS
    against = (-logs.clamp(max=-1e-6).expm1()).log()
    return -(weights[:, WHOLE] @ logs + weights[:, :WHOLE].sum(1) @ against)


def train_student(lessons: Sequence[Lesson]) -> Student:
    """A student that has learnt these labels."""
    student = Student()
    inputs = list(map(student.inputs_of, lessons))

    def loss(batch: Sequence[int]) -> torch.Tensor:
        chosen = [lessons[index] for index in batch]
        logs, tags = student(chosen, [inputs[index] for index in batch])
        wanted = torch.from_numpy(np.concatenate([lesson.tags for lesson in chosen]))
        of_tags = functional.cross_entropy(tags.flatten(0, 1), wanted.flatten(), reduction="sum")
        return span_loss(logs, chosen) + TAG_WEIGHT * of_tags

    fit(student, loss, lessons, EPOCHS, BATCH_SENTENCES, LEARNING_RATE)
    return student
