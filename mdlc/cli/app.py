"""The commands as one program, and how it ends."""

import gc
import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

import mdlc
from mdlc.cli import analysing, converting, files, learning, problems
from mdlc.cli.command import Command
from mdlc.cli.options import Status
from mdlc.cli.streams import prepare_streams, print_diagnostics, show_corpus_notes, write_text
from mdlc.model.diagnostic import Diagnostic, MdlError

COMMANDS: dict[str, Callable[..., None]] = {
    command.__name__: command
    for command in (
        *(converting.convert, files.init, analysing.check, analysing.show, files.fmt),
        *(analysing.score, analysing.compare, analysing.derive, analysing.parse),
        *(analysing.generate, learning.learn, problems.fill, problems.contrasts),
        *(files.encode, files.decode, files.export, files.report),
    )
}


def run_program() -> int:
    """Run the command of `sys.argv`, and return its exit status."""
    # The interpreter has done nothing but compute since the process began.
    started = time.monotonic() - time.process_time()
    prepare_streams()
    # NumPy would start a thread a core for linear algebra, and they spin while they wait for it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Large corpora allocate millions of small objects and few reference cycles.
    gc.set_threshold(1_000_000, 20, 20)
    status = run(sys.argv[1:], started)
    gc.freeze()
    return status


def run(arguments: Sequence[str], started: float | None = None) -> int:
    """The exit status. `started`, by `time.monotonic`, is when `--time` began to count."""
    try:
        with show_corpus_notes():
            _build_app(arguments)(list(arguments), prog_name="mdlc", obj=started)
    except SystemExit as leaving:
        return int(leaving.code or 0)
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except MdlError as error:
        print_diagnostics([error.diagnostic])
    except MemoryError:
        print_diagnostics(
            [Diagnostic("out of memory", hint="try a smaller corpus, or fewer `--jobs`")]
        )
    except OSError as error:
        location = f": {error.filename}" if error.filename else ""
        print_diagnostics([Diagnostic(f"{str(error.strerror or error).lower()}{location}")])
    return Status.BAD_INPUT


def _build_app(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_describe_program)
    # Building a command takes time, so the others are left out once one is named.
    named = [name for name in arguments[:1] if name in COMMANDS]
    for name in named or COMMANDS:
        app.command(cls=Command)(COMMANDS[name])
    return app


def _print_version(is_requested: bool) -> None:
    if is_requested:
        write_text(sys.stdout, f"mdlc {mdlc.__version__}\n")
        raise typer.Exit


def _describe_program(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Write, score and learn morpho-phonological grammars by Minimum Description Length.

    \b
    From a word list to a report:
      mdlc init words.csv -o start.mdl
      mdlc learn start.mdl words.csv -o learned.mdl
      mdlc report learned.mdl words.csv -o report.html
    """
