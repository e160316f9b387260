"""What every result can do: print, show in a notebook, and become JSON."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, overload

from mdlc.model.diagnostic import Diagnostic
from mdlc.render.diagnostic import format_diagnostic_text
from mdlc.render.document import Document, Listing
from mdlc.render.html import render_for_notebook
from mdlc.render.terminal import render_text

Item = TypeVar("Item")


class Result(ABC):
    @abstractmethod
    def document(self) -> Document:
        """What the command prints."""

    @abstractmethod
    def json(self) -> Any:
        """What the command prints with `--json`, as lists and dictionaries."""

    def messages(self) -> Sequence[Diagnostic]:
        """Return the diagnostics that the command prints on standard error."""
        return ()

    def __repr__(self) -> str:
        return render_text(self._build_full_document())

    def _repr_html_(self) -> str:
        return render_for_notebook(self._build_full_document())

    def _build_full_document(self) -> Document:
        return [*self.document(), *(Listing(format_diagnostic_text(m)) for m in self.messages())]


class Results(Result, Sequence[Item]):
    """A result that is also a sequence."""

    items: Sequence[Item]

    @overload
    def __getitem__(self, index: int) -> Item: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[Item]: ...

    def __getitem__(self, index: int | slice) -> Item | Sequence[Item]:
        return self.items[index]

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)


@dataclass(frozen=True, repr=False)
class Text(Result):
    """The contents of a file."""

    text: str

    def document(self) -> Document:
        return [Listing(self.text)]

    def json(self) -> Any:
        return {"text": self.text}

    def __str__(self) -> str:
        return self.text


def build_note(message: str) -> Diagnostic:
    return Diagnostic(message, severity="note")
