"""The public names of the `hlbench` package."""

from hlbench.atomic import replacing, write_atomically
from hlbench.documents import Document, Span, merge_spans
from hlbench.errors import DataError, HlbenchError, PluginError, UsageError
from hlbench.extras import require_extra
from hlbench.hooks import Register, hookimpl
from hlbench.interfaces import (
    Aligner,
    Catalog,
    Dataset,
    Described,
    Highlighter,
    Importing,
    Links,
    Metric,
    Oracle,
    Output,
    Provenance,
    Scores,
    Smoother,
    Trainable,
    TrainingJob,
)
from hlbench.messages import log, progress
from hlbench.options import Bounds, nested
from hlbench.pretrained import Pretrained, locate
from hlbench.summaries import Example, Prediction, Summary

__all__ = [
    "Aligner",
    "Bounds",
    "Catalog",
    "DataError",
    "Dataset",
    "Described",
    "Document",
    "Example",
    "Highlighter",
    "HlbenchError",
    "Importing",
    "Links",
    "Metric",
    "Oracle",
    "Output",
    "PluginError",
    "Prediction",
    "Pretrained",
    "Provenance",
    "Register",
    "Scores",
    "Smoother",
    "Span",
    "Summary",
    "Trainable",
    "TrainingJob",
    "UsageError",
    "hookimpl",
    "locate",
    "log",
    "merge_spans",
    "nested",
    "progress",
    "replacing",
    "require_extra",
    "write_atomically",
]
