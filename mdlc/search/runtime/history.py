"""A search's best score over time, as JSON Lines."""

import json
from math import isfinite
from pathlib import Path

from mdlc.model.diagnostic import MdlError, Span
from mdlc.model.score import Score
from mdlc.search.runtime.outcome import Progress
from mdlc.text.files import file_name, read_text, write_atomically

_SCORE_FIELDS = ("total", "lexicon", "phonology", "data")


class History:
    """A line for the start, for each shorter grammar, and for the end."""

    def __init__(self, path: Path, resumed_at: float | None) -> None:
        """A resumed run keeps the lines up to its checkpoint; the work after that was lost."""
        self._path = path
        self._last: Progress | None = None
        kept = ""
        if resumed_at is not None and path.exists():
            lines = read_text(path).splitlines(keepends=True)
            kept = "".join(line for line in lines if not _is_lost(line, round(resumed_at, 3)))
        write_atomically(path, kept)

    def record(self, progress: Progress, is_final: bool = False) -> None:
        if progress.score.underivable or (
            self._last and self._last.score == progress.score and not is_final
        ):
            return
        self._last = progress
        line = {"seconds": round(progress.seconds, 3), "steps": progress.steps}
        line |= {key: getattr(progress.score, key) for key in _SCORE_FIELDS}
        try:
            with self._path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(json.dumps(line) + "\n")
        except OSError as error:
            message = f"cannot write the history: {error.strerror}"
            raise MdlError(message, Span(str(self._path))) from error


def read_history(path: Path) -> list[tuple[float, Score]]:
    """Each line's seconds and score."""
    history = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if entry := _parse_line(line):
            history.append(entry)
        elif line.strip():
            raise MdlError(
                "this is not a line of a learning history",
                Span(file_name(path), number, source=line),
                "give the file that `mdlc learn --history` wrote",
            )
    return history


def _parse_line(line: str) -> tuple[float, Score] | None:
    try:
        record = json.loads(line)
        numbers = [float(record[key]) for key in ("seconds", *_SCORE_FIELDS)]
    except ValueError, KeyError, TypeError, OverflowError, RecursionError:
        return None
    seconds, total, lexicon, phonology, data = numbers
    is_valid = all(isfinite(number) and number >= 0 for number in numbers)
    return (seconds, Score(lexicon, phonology, data, total)) if is_valid else None


def _is_lost(line: str, seconds: float) -> bool:
    """Return whether `line` was written after `seconds`, or truncated by a crash."""
    entry = _parse_line(line)
    return not line.endswith("\n") or entry is None or entry[0] > seconds
