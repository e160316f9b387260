"""Users' files, always as UTF-8 whatever the platform's default."""

import os
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from io import BytesIO, TextIOWrapper
from pathlib import Path

from mdlc.model.diagnostic import LimitError, MdlError, Span
from mdlc.model.form import END
from mdlc.text.symbols import narrow_span

MAX_FILE_BYTES = 128 * 2**20
STANDARD_INPUT = Path("-")
_SAVE_AS = 'save it as UTF-8; in a spreadsheet, choose "CSV UTF-8"'


def file_name(path: Path) -> str:
    """What messages call the file."""
    return "<stdin>" if path == STANDARD_INPUT else str(path)


@dataclass(frozen=True)
class TextFile:
    """A corpus or a table as text, for pointing into by line."""

    name: str
    text: str

    @classmethod
    def read(cls, path: Path) -> TextFile:
        return cls(file_name(path), read_text(path))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def span(self, line: int, part: str = "") -> Span:
        """Return the span of `line`, or of the first occurrence of `part` in it."""
        whole = Span(self.name, line, source=self.lines[line - 1])
        return narrow_span(whole, part) if part else whole


def read_bytes(path: Path) -> bytes:
    """`-` is standard input."""
    whole_file = Span(file_name(path))
    try:
        if path == STANDARD_INPUT:
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with path.open("rb") as stream:
                data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        hint = _suggest_file(path) if isinstance(error, FileNotFoundError) else ""
        raise MdlError(
            f"cannot read `{path}`: {_describe_error(error)}", whole_file, hint
        ) from None
    if len(data) > MAX_FILE_BYTES:
        raise LimitError(
            f"`{whole_file}` is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB",
            whole_file,
            "a corpus is smaller as a list of distinct words with counts",
        )
    return data


def read_text(path: Path) -> str:
    """The text, with no byte order mark, one kind of line end, and nothing that closes a form."""
    name = file_name(path)
    try:
        text = TextIOWrapper(BytesIO(read_bytes(path)), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise MdlError(f"`{name}` is not UTF-8 text", Span(name), _SAVE_AS) from None
    if END in text:
        raise MdlError(f"`{name}` is not UTF-8 text: it holds U+0000", Span(name), _SAVE_AS)
    return text


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace the file in one step, so that a failure or a crash leaves the old one whole."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # A pipe or a device must not be renamed over.
            path.write_bytes(data)
        else:
            _replace_file(path.resolve(), data)
    except OSError as error:
        raise MdlError(
            f"cannot write `{path}`: {_describe_error(error)}", Span(str(path))
        ) from None


def _replace_file(target: Path, data: bytes) -> None:
    temporary = target.with_name(f".mdlc-{os.urandom(6).hex()}.tmp")
    try:
        temporary.write_bytes(data)
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _describe_error(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def _suggest_file(missing: Path) -> str:
    """Return a hint that names a file with a similar name, or the empty string."""
    with suppress(OSError):
        names = [path.name for path in missing.parent.iterdir()]
        for name in get_close_matches(missing.name, names, n=1, cutoff=0.7):
            if name != missing.name:
                return f"did you mean `{missing.with_name(name)}`?"
    return ""
