"""Leaderboards: a suite, the entries that were run under it, and a page made of them."""

from hlbench.boards.board import Board
from hlbench.boards.entries import Entry

__all__ = ["Board", "Entry"]
