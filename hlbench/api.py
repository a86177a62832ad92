"""The public names of the `hlbench` package."""

from hlbench.atomic import replacing, write_atomically
from hlbench.cache import remember
from hlbench.comparing import IncompleteRunError, compare
from hlbench.documents import Document, Span, merge_spans
from hlbench.errors import DataError, HlbenchError, PluginError, UsageError
from hlbench.extras import require_extra
from hlbench.fingerprints import fingerprint
from hlbench.highlighting import highlight
from hlbench.hooks import Register, hookimpl
from hlbench.interfaces import (
    Aligner,
    Catalog,
    Dataset,
    Described,
    Fingerprinted,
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
from hlbench.reports.highlights import Highlights
from hlbench.reports.report import Report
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
    "Fingerprinted",
    "Highlighter",
    "Highlights",
    "HlbenchError",
    "Importing",
    "IncompleteRunError",
    "Links",
    "Metric",
    "Oracle",
    "Output",
    "PluginError",
    "Prediction",
    "Pretrained",
    "Provenance",
    "Register",
    "Report",
    "Scores",
    "Smoother",
    "Span",
    "Summary",
    "Trainable",
    "TrainingJob",
    "UsageError",
    "compare",
    "fingerprint",
    "highlight",
    "hookimpl",
    "locate",
    "log",
    "merge_spans",
    "nested",
    "progress",
    "remember",
    "replacing",
    "require_extra",
    "write_atomically",
]
