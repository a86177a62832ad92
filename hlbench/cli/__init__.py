"""The command line. Commands import what they need when they run, so that --help is instant."""

import io
import logging
import os
import sys
import traceback
from typing import Any

import click

from hlbench.cli import cache, export, highlight, label, leaderboard, plugins, run, tasks, train
from hlbench.errors import HlbenchError, UsageError
from hlbench.support.garbage import rare_collections
from hlbench.version import __version__


class _Commands(click.Group):
    """Explains failures without a traceback."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except (HlbenchError, OSError) as error:
            from hlbench.support.messages import safe_message

            if context.meta.get("traceback"):
                click.echo(safe_message("".join(traceback.format_exception(error))), err=True)
            click.echo(f"Error: {safe_message(error)}", err=True)
            context.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="hlbench")
def main() -> None:
    """A benchmark suite for summary highlights."""
    click.get_current_context().with_resource(rare_collections())
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # the same bytes on every system
    log = logging.getLogger("hlbench")
    log.handlers = [logging.StreamHandler()]
    log.propagate = False
    log.setLevel(logging.INFO)


main.add_command(run.run)
main.add_command(tasks.tasks)
main.add_command(highlight.highlight)
main.add_command(label.label)
main.add_command(export.export)
main.add_command(train.train)
main.add_command(leaderboard.leaderboard)
main.add_command(plugins.plugins)
main.add_command(cache.cache)
