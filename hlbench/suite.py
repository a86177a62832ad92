"""What to compare, on which data and how: everything that decides a result."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta

from hlbench.errors import DataError, UsageError
from hlbench.files import read_text
from hlbench.registry import suggestion

FORMAT_VERSION = 1
Positive = Annotated[int, Meta(ge=1)]


class Suite(msgspec.Struct, frozen=True, kw_only=True):
    """The fields are the options of `hlbench run`, and the keys of a suite file."""

    systems: tuple[str, ...] = ()
    dataset: str = "sample"
    split: str | None = None
    holdout: Annotated[float, Meta(gt=0, lt=1)] | None = None
    sample: Positive | None = None
    ids: str | None = None
    id_column: str | None = None
    article_column: str | None = None
    abstract_column: str | None = None
    references_column: str | None = None
    spans_column: str | None = None
    budget: Positive | None = None
    max_words: Positive | None = None
    against: Annotated[tuple[str, ...], Meta(min_length=1)] = ("abstract",)
    rouge: Literal["unicode", "rouge-score", "rouge155"] = "unicode"
    stem: bool = True
    metrics: tuple[str, ...] = ()
    primary: str = "rouge2"
    test: Literal["sign-flip", "wilcoxon", "t"] = "sign-flip"
    draws: Annotated[int, Meta(ge=10_000)] = 10_000
    seed: Annotated[int, Meta(ge=0, lt=1 << 32)] = 0
    folder: str = "."
    """Where the suite file lies, and so where its relative paths start."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a suite file. Its `[board]` table, if it has one, is for leaderboards."""
        table = read_toml(path)
        table.pop("board", None)
        if table.pop("version", FORMAT_VERSION) != FORMAT_VERSION:
            raise DataError(f"{path} is in a format of a later hlbench. Upgrade hlbench.")
        try:
            return cls().changed(**{**table, "folder": str(path.parent)})
        except UsageError as error:
            raise DataError(f"{path}: {error}") from error

    def changed(self, **settings: Any) -> Self:
        """A copy with other settings, which are checked."""
        fields = msgspec.structs.asdict(self)
        for key, value in settings.items():
            if key not in fields:
                raise UsageError(f"there is no setting '{key}'. {suggestion(key, fields)}")
            value = str(value) if isinstance(value, Path) else value
            several = isinstance(fields[key], tuple)
            fields[key] = [value] if several and isinstance(value, str) else value
        try:
            return msgspec.convert(fields, type(self))
        except msgspec.ValidationError as error:
            problem, _, place = str(error).partition(" - at `$.")
            raise UsageError(f"the setting {place.rstrip('`')} is wrong: {problem}.") from error

    def overridden(self, **settings: Any) -> Self:
        """The same as `changed`, for settings whose paths start in the working folder."""
        if self.folder != ".":
            for key in ("dataset", "ids"):
                if settings.get(key) and Path(settings[key]).exists():
                    settings[key] = Path(settings[key]).absolute()
        return self.changed(**settings)


def read_toml(path: Path) -> dict[str, Any]:
    """The table of a suite file, its top-level keys spelt as fields: `Max-Words` is `max_words`."""
    try:
        table = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DataError(f"{path} is not valid TOML: {error}.") from error
    fields = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if len(fields) < len(table):
        raise DataError(f"{path} gives a setting twice, in two spellings. Keep one.")
    return fields
