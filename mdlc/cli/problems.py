"""The commands for problem sets: distributions of segments, and gaps in paradigm tables."""

from pathlib import Path
from typing import Annotated

from typer import Option

import mdlc
from mdlc.cli.compilation import announce_compilation
from mdlc.cli.options import (
    Column,
    CorpusFile,
    Features,
    GrammarFile,
    Json,
    Spaced,
    decode_argument,
)
from mdlc.cli.streams import print_note, print_result


def contrasts(
    corpus: CorpusFile,
    pairs: Annotated[
        list[str] | None,
        Option(metavar="SETS", parser=decode_argument, help='Chart only these, as in "l r, b β".'),
    ] = None,
    grammar: Annotated[
        Path | None, Option(metavar="FILE", help="Use the feature table of this .mdl file.")
    ] = None,
    features: Features = None,
    column: Column = None,
    spaced: Spaced = None,
    as_json: Json = False,
) -> None:
    """List minimal pairs and complementary distributions."""
    found = mdlc.contrasts(
        corpus, grammar=grammar, features=features, pairs=pairs, column=column, spaced=spaced
    )
    print_result(found, as_json)


def fill(
    grammar: GrammarFile,
    corpus: CorpusFile,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", help="Write the completed table: CSV, TSV or XLSX."
        ),
    ] = None,
    column: Column = None,
    spaced: Spaced = None,
    as_json: Json = False,
) -> None:
    """Predict the missing forms of a paradigm table."""
    with announce_compilation():
        filled = mdlc.fill(grammar, corpus, output=output, column=column, spaced=spaced)
    print_result(filled, as_json)
    if output is not None:
        print_note(f"wrote {output}")
