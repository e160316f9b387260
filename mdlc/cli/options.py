"""The arguments that several commands take, and the statuses that they end with."""

from enum import IntEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class Status(IntEnum):
    FAILED = 1
    """The grammar cannot derive the corpus, or `fmt --check` would change a file."""
    BAD_INPUT = 2
    INTERRUPTED = 130


def decode_argument(text: str) -> str:
    """An argument's bytes as UTF-8, where the locale could make nothing of them."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def parse_output_path(text: str | Path | None) -> Path | None:
    """`-` is standard output."""
    return None if text is None or str(text) == "-" else Path(text)


GrammarFile = Annotated[Path, Argument(metavar="GRAMMAR", help="A .mdl file.")]
CorpusFile = Annotated[
    Path,
    Argument(metavar="CORPUS", help="A word list, table or workbook; - is standard input."),
]
Column = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        parser=decode_argument,
        help="The corpus's column of words, by name or position. Repeat it to read several.",
    ),
]
Spaced = Annotated[
    bool | None,
    Option("--spaced/--no-spaced", help="Whether spaces separate segments or words."),
]
Features = Annotated[
    Path | None, Option(metavar="TABLE", help="A CSV or TSV table, in place of the IPA one.")
]
Force = Annotated[
    bool, Option("--force", help="Replace a grammar that mdlc did not write, or that was edited.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
]
OutputFile = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")]
