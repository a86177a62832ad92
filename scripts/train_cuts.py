"""Train the model in hlbench/search/cut_model.py, and ship its weights.

python -m scripts.train_cuts GUM_FOLDER CNNDM_FOLDER
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.numpy import save_file

from hlbench.corpus.selection import select
from hlbench.plugins.blueprints import Resolver
from hlbench.plugins.registry import Registry
from hlbench.search import cut_model
from hlbench.suite import Suite
from tests.benchmarks.gum import read_split

from .cut_lessons import FEWEST_TOKENS, Lesson, gold_lessons
from .cut_student import train_student
from .cut_teacher import Bert, taught, train_teacher

_NEWS_TOKENS, _TASK_TOKENS = 500_000, 100_000
_TASKS = ("cast-snippets", "lfqa-summary", "qmsum", "scitldr", "telegraphic")
_FIRST_SENTENCES, _MOST_WORDS = 12, 70
_GOLD_COPIES = 2


def unlabelled(dataset: str, tokens: int, most: int | None = None) -> Iterator[Lesson]:
    """Distinct sentences of a training split, at most `most` of a document, up to `tokens`."""
    seen = set()
    for example in select(Suite(dataset=dataset), Resolver(Registry()), "train").corpus:
        document = example.document
        for span, words in zip(document.sentences[:most], document.sentence_words, strict=False):
            if len(words) > _MOST_WORDS or (text := document.text_of(span)) in seen:
                continue
            seen.add(text)
            if (lesson := Lesson.of(text)).size > 2 * FEWEST_TOKENS:
                yield lesson
                if (tokens := tokens - lesson.size) <= 0:
                    return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gum", type=Path, help="a checkout of github.com/amir-zeldes/gum")
    parser.add_argument("news", help="a dataset of news articles")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    trees = [tree for _, trees in read_split(options.gum, "train") for tree in trees]
    gold, bert = list(gold_lessons(trees)), Bert()
    more = list(unlabelled(options.news, _NEWS_TOKENS, _FIRST_SENTENCES))
    more += [lesson for task in _TASKS for lesson in unlabelled(task, _TASK_TOKENS)]
    lessons = [*gold * _GOLD_COPIES, *taught(bert, train_teacher(bert, gold), more)]
    save_file(train_student(lessons).arrays(), cut_model.WEIGHTS_FILE)


if __name__ == "__main__":
    main()
