"""The commands that ask something of a grammar."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import mdlc
from mdlc.cli.compilation import announce_compilation
from mdlc.cli.options import (
    Column,
    CorpusFile,
    GrammarFile,
    Json,
    Output,
    Spaced,
    Status,
    decode_argument,
    parse_output_path,
)
from mdlc.cli.streams import print_diagnostics, print_file_result, print_result


def check(
    grammar: GrammarFile,
    corpus: Annotated[
        Path | None, Argument(metavar="[CORPUS]", help="Also hold the grammar against these words.")
    ] = None,
    column: Column = None,
    spaced: Spaced = None,
    as_json: Json = False,
) -> None:
    """Find errors and warnings."""
    with nullcontext() if corpus is None else announce_compilation():
        checked = mdlc.check(grammar, corpus, column=column, spaced=spaced)
    print_result(checked, as_json)
    if checked.errors:
        raise Exit(Status.BAD_INPUT)


def show(
    grammar: GrammarFile,
    bits: Annotated[bool, Option("--bits", help="Lay each symbol over its code.")] = False,
    as_json: Json = False,
) -> None:
    """Show textbook notation, with the bits of each part."""
    print_result(mdlc.show(grammar, bits=bits), as_json)


def score(
    grammar: GrammarFile,
    corpus: CorpusFile,
    column: Column = None,
    spaced: Spaced = None,
    as_json: Json = False,
) -> None:
    """Give the description length, by part."""
    with announce_compilation():
        scored = mdlc.score(grammar, corpus, column=column, spaced=spaced)
        print_result(scored, as_json)
    if scored.underivable:
        raise Exit(Status.FAILED)


def compare(
    grammars: Annotated[list[Path], Argument(metavar="GRAMMAR...", help="The rival .mdl files.")],
    corpus: CorpusFile,
    column: Column = None,
    spaced: Spaced = None,
    as_json: Json = False,
) -> None:
    """Set rival analyses side by side.

    They are scored on the union of their tables, under the first one's metric.
    """
    with announce_compilation():
        print_result(mdlc.compare(grammars, corpus, column=column, spaced=spaced), as_json)


def derive(
    grammar: GrammarFile,
    underlying: Annotated[
        list[str],
        Argument(metavar="UR...", parser=decode_argument, help="Underlying forms, such as kat+z."),
    ],
    candidate: Annotated[
        list[str] | None,
        Option(
            metavar="FORM", parser=decode_argument, help="Add a candidate to tableaux; repeatable."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Draw the derivation table or tableau of underlying forms."""
    with announce_compilation():
        derivations = mdlc.derive(grammar, *underlying, candidates=candidate or ())
        print_result(derivations, as_json)
        if as_json:
            print_diagnostics(derivations.describe_blocked_sites())


def parse(
    grammar: GrammarFile,
    corpus: CorpusFile,
    column: Column = None,
    spaced: Spaced = None,
    is_open: Annotated[
        bool, Option("--open", help="Also analyse words whose stem is not in the lexicon.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Give each word's cheapest analysis."""
    with announce_compilation():
        print_result(
            mdlc.parse(grammar, corpus, column=column, spaced=spaced, open=is_open), as_json
        )


def generate(
    grammar: GrammarFile,
    count: Annotated[
        int | None,
        Option("--count", "--limit", "-n", metavar="N", help="How many words.  [default: 1000]"),
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Draw N tokens at random, in place of the cheapest.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Draw at random, from this seed.")] = None,
    analyses: Annotated[bool, Option("--analyses", help="Show bits and underlying forms.")] = False,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """List the language, cheapest words first, or a sample."""
    if sample is not None:
        count, seed = sample, seed or 0
    output = parse_output_path(output)
    with announce_compilation():
        words = mdlc.generate(grammar, count, seed=seed, analyses=analyses, output=output)
    print_file_result(words, as_json, output)
