"""A search's progress on standard error: redrawn in place on a terminal, as a log elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic

lazy from rich.console import Console
lazy from rich.live import Live
lazy from rich.text import Text

from mdlc.automata.kernel_cache import is_compiling
from mdlc.cli.streams import write_text
from mdlc.render.grammar import list_phonology_lines
from mdlc.render.learning import format_progress
from mdlc.search.runtime.outcome import Progress

LOG_INTERVALS = 1, 30
"""The least seconds between two lines of a log: if the best total has changed, and if not."""


@contextmanager
def display_progress(quiet: bool) -> Iterator[Callable[[Progress], None]]:
    if quiet:
        yield lambda _: None
    elif sys.stderr.isatty():
        panel = _Panel()
        with Live(panel, console=Console(file=sys.stderr), transient=True, refresh_per_second=4):
            yield panel.update
    else:
        yield _Log().update


class _Panel:
    """Its clock keeps running between updates."""

    def __init__(self) -> None:
        self._progress: Progress | None = None
        self._update_time = monotonic()

    def update(self, progress: Progress) -> None:
        self._progress, self._update_time = progress, monotonic()

    def __rich__(self) -> Text:
        progress, elapsed = self._progress, monotonic() - self._update_time
        activity = "Compiling the engine, for this and later runs… " * is_compiling()
        if progress is None:
            return Text(f"{elapsed:.1f} s  {activity or 'Scoring the starting grammar…'}", "dim")
        total, parts = format_progress(progress, progress.seconds + elapsed)
        return Text.assemble(
            (total, "bold"),
            f"\n{parts}",
            *(f"\n  {line}" for line in list_phonology_lines(progress.grammar.phonology)),
            (f"\n{activity}Ctrl-C stops, and keeps the best so far.", "dim"),
        )


class _Log:
    def __init__(self) -> None:
        self._seconds, self._total = -inf, inf
        self._phonology: list[str] = []

    def update(self, progress: Progress) -> None:
        seconds, total = progress.seconds, progress.score.total
        if seconds - self._seconds < LOG_INTERVALS[total == self._total]:
            return
        phonology = list_phonology_lines(progress.grammar.phonology)
        changed_lines = phonology if phonology != self._phonology else []
        summary, parts = format_progress(progress, seconds)
        write_text(sys.stderr, "\n  ".join([f"{summary}  ({parts})", *changed_lines]) + "\n")
        self._seconds, self._total, self._phonology = seconds, total, phonology
