"""Results go to standard output, and everything else to standard error."""

import json
import logging
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from itertools import batched
from pathlib import Path
from typing import TextIO

lazy from rich.console import Console

from mdlc.api.result import Result
from mdlc.model.diagnostic import Diagnostic
from mdlc.render.diagnostic import format_diagnostic_text
from mdlc.render.document import Document
from mdlc.render.terminal import PLAIN, Screen, iterate_lines

_BATCH_SIZE = 256


def prepare_streams() -> None:
    """UTF-8 whatever the locale, and a stream that was closed from the start goes nowhere."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")


def detect_screen(stream: TextIO) -> Screen:
    if not stream.isatty():
        return PLAIN
    console = Console(file=stream)
    colour = bool(console.color_system) and not (console.no_color or console.legacy_windows)
    return Screen(shutil.get_terminal_size().columns, colour)


def write_text(stream: TextIO, text: str) -> None:
    """Write `text`; after a broken pipe, as from `head`, discard the rest and continue."""
    try:
        stream.write(text)
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def write_document(stream: TextIO, document: Document) -> None:
    """Write in batches, so that a long document is never one string."""
    for lines in batched(iterate_lines(document, detect_screen(stream)), _BATCH_SIZE, strict=False):
        write_text(stream, "\n".join([*lines, ""]))


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    screen = detect_screen(sys.stderr)
    write_text(
        sys.stderr, "\n".join(format_diagnostic_text(found, screen) + "\n" for found in diagnostics)
    )


def print_note(message: str) -> None:
    print_diagnostics([Diagnostic(message, severity="note")])


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_note(record.getMessage())


@contextmanager
def show_corpus_notes() -> Iterator[None]:
    """Print the summary of each corpus file that is read within the context."""
    logger, handler = logging.getLogger("mdlc.corpus"), _NoteHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def write_json(value: object) -> None:
    write_text(sys.stdout, json.dumps(value, ensure_ascii=False, allow_nan=False) + "\n")


def print_result(result: Result, as_json: bool) -> None:
    if as_json:
        write_json(result.json())
    else:
        write_document(sys.stdout, result.document())
    print_diagnostics(result.messages())


def print_file_result(result: Result, as_json: bool, output: Path | None) -> None:
    """For a command that makes a file: the text is shown unless it has gone there."""
    if as_json or output is None:
        print_result(result, as_json)
    else:
        print_diagnostics(result.messages())
    if output is not None:
        print_note(f"wrote {output}")
