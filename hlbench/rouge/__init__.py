"""ROUGE-1, 2, L and Lsum for batches of documents, under three tokenizing profiles."""

from hlbench.rouge.profiles import PROFILES, ProfileName, tokenize
from hlbench.rouge.scoring import MEASURES, METRICS, score

__all__ = ["MEASURES", "METRICS", "PROFILES", "ProfileName", "score", "tokenize"]
