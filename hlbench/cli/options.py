"""The options that several commands share. One that isn't given leaves a suite's value alone."""

import atexit
import gc
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

if TYPE_CHECKING:
    from hlbench.workflows.session import Session

Command: TypeAlias = Callable[..., Any]
COUNT = click.IntRange(min=1)
SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUT_FOLDER = click.Path(file_okay=False, path_type=Path)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


suite_option = click.option(
    "--suite", type=EXISTING_FILE, help="Take the settings from a TOML file."
)
dataset_option = click.option(
    "--dataset", help="sample (the default), cnndm, a hub dataset, a file or a folder."
)
task_option = click.option(
    "--task",
    multiple=True,
    metavar="NAME",
    help="A task of `hlbench tasks`, or a group: people or abstracts. Repeatable.",
)
budget_option = click.option(
    "--budget", type=COUNT, metavar="WORDS", help="A length for every system that takes one."
)
length_options = _together(
    budget_option,
    click.option(
        "--share",
        type=click.FloatRange(0, 1, min_open=True),
        help="A share of the words to highlight, for every system that takes one.",
    ),
    click.option(
        "--unit",
        type=click.Choice(["word", "span", "sentence"]),
        help="What to highlight, for every system that offers it.",
    ),
)
seed_option = click.option("--seed", type=int, help="For samples, tests and systems; default 0.")

data_options = _together(
    suite_option,
    task_option,
    dataset_option,
    click.option("--split", help="Default test, or train when training. One file is used whole."),
    click.option(
        "--holdout", type=SHARE, metavar="SHARE", help="Divide one file into train and test."
    ),
    click.option("--sample", type=COUNT, metavar="N", help="Use a seeded random subset."),
    click.option("--ids", type=EXISTING_FILE, help="Use the documents that a file names."),
    click.option("--max-words", type=COUNT, metavar="N", help="Keep the sentences within N words."),
    *(
        click.option(
            f"--{column}-column", metavar="NAME", help=f"The column that holds the {column}."
        )
        for column in ("id", "article", "query", "references", "spans", "annotations")
    ),
    click.option(
        "--abstract-column",
        multiple=True,
        metavar="NAME",
        help="The column that holds the abstract. Repeat it for alternative references.",
    ),
    click.option(
        "--group-column",
        metavar="NAME",
        help="The column by which tests keep documents of one source together.",
    ),
    click.option(
        "--field",
        "fields",
        multiple=True,
        metavar="NAME",
        help="Hand a further column to highlighters. Repeatable.",
    ),
    seed_option,
    click.option("--sample-seed", type=int, help="The seed of --sample; default --seed."),
)

plugin_options = _together(
    click.option(
        "--plugin",
        "plugins",
        type=EXISTING_FILE,
        multiple=True,
        help="Load plugins from a .py file.",
    ),
    click.option(
        "--traceback",
        is_flag=True,
        expose_value=False,
        callback=lambda context, _, value: context.meta.update(traceback=value),
        help="Show where an error came from.",
    ),
)

device_option = click.option("--device", help="auto (the default), cpu, cuda, cuda:N or mps.")

execution_options = _together(
    device_option,
    click.option("--cache/--no-cache", default=None, help="Keep and reuse results; on by default."),
    click.option("--jobs", type=COUNT, metavar="N", help="Run systems in N processes."),
    click.option("--executor", type=click.Choice(["local", "ray"]), help="Where systems run."),
    plugin_options,
)


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that the user set."""
    return {key: value for key, value in options.items() if value is not None and value != ()}


@contextmanager
def session_of(
    options: Mapping[str, Any], default_split: str = "test", *, several_tasks: bool = False
) -> Iterator["Session"]:
    """Open the session that the shared options describe. What plugins print goes to stderr."""
    from hlbench.workflows.session import configure, open_session

    settings = given(options)
    suite, execution = configure(settings.pop("suite", None), settings)
    with redirect_stdout(sys.stderr), open_session(suite, execution, default_split) as session:
        # Collecting at exit takes a fifth of a small run. Others' plugins may have files to close.
        if all(plugin.bundled for plugin in session.registry.plugins):
            atexit.register(gc.freeze)
        yield session if several_tasks else session.on_one_dataset()
