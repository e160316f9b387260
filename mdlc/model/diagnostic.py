"""The one kind of error and warning: where, what, and what to do."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Span:
    """A location in a file. Lines and columns count from 1; 0 means the whole file or line."""

    file: str
    line: int = 0
    column: int = 0
    length: int = 0
    source: str = ""
    """The text of the line."""

    def __str__(self) -> str:
        return ":".join([self.file, *(str(n) for n in (self.line, self.column) if n)])


@dataclass(frozen=True)
class Diagnostic:
    message: str
    span: Span | None = None
    hint: str = ""
    severity: Literal["error", "warning", "note"] = "error"


class MdlError(Exception):
    """Bad input, in the linguist's terms."""

    def __init__(self, message: str, span: Span | None = None, hint: str = "") -> None:
        super().__init__(message, span, hint)
        self.diagnostic = Diagnostic(message, span, hint)

    def __str__(self) -> str:
        found = self.diagnostic
        location = f"{found.span}: " if found.span else ""
        return location + found.message + (f"\n{found.hint}" if found.hint else "")


class LimitError(MdlError):
    """The input passes a stated limit of size. A search takes it to mean `try something else`."""
