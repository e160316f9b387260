"""The commands that make files."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Exit, Option

import mdlc
from mdlc.cli.compilation import announce_compilation
from mdlc.cli.options import (
    Column,
    CorpusFile,
    Features,
    Force,
    GrammarFile,
    Json,
    Output,
    OutputFile,
    Spaced,
    Status,
    decode_argument,
    parse_output_path,
)
from mdlc.cli.streams import (
    print_diagnostics,
    print_file_result,
    print_note,
    print_result,
    write_json,
    write_text,
)


class Theory(StrEnum):
    RULES = "rules"
    OT = "ot"


def init(
    corpus: CorpusFile,
    features: Features = None,
    theory: Annotated[Theory, Option(help="Ordered rules, or ranked constraints.")] = Theory.RULES,
    keep: Annotated[
        list[str] | None,
        Option(
            metavar="SEGMENTS",
            parser=decode_argument,
            help="Keep these too, though no word has them.",
        ),
    ] = None,
    column: Column = None,
    spaced: Spaced = None,
    output: Output = None,
    force: Annotated[bool, Option("--force", help="Replace the output if it exists.")] = False,
    as_json: Json = False,
) -> None:
    """Write a starting grammar for a word list."""
    output = parse_output_path(output)
    text = mdlc.init(
        corpus,
        features=features,
        theory=theory.value,
        keep=keep or (),
        column=column,
        spaced=spaced,
        output=output,
        force=force,
    )
    print_file_result(text, as_json, output)


def fmt(
    grammars: Annotated[list[Path], Argument(metavar="GRAMMAR...", help="The .mdl files.")],
    check: Annotated[
        bool, Option("--check", help="Change nothing; exit with 1 if a file would change.")
    ] = False,
    rewrite: Annotated[bool, Option("--write", "-w", help="Rewrite the files in place.")] = False,
    as_json: Json = False,
) -> None:
    """Lay a grammar out canonically, comments kept."""
    if check and rewrite:
        raise mdlc.MdlError("`--check` changes nothing, so it does not go with `--write`")
    if len(grammars) > 1 and not (check or rewrite or as_json):
        raise mdlc.MdlError("only one grammar can be printed", hint="add `--write` or `--check`")
    results = [mdlc.fmt(grammar, write=rewrite) for grammar in grammars]
    if as_json:
        write_json(results[0].json() if len(results) == 1 else [each.json() for each in results])
    elif not (check or rewrite):
        print_result(results[0], as_json)
    changed = [each.name for each in results if each.changed]
    for name in changed if check or rewrite else ():
        print_note(
            f"rewrote {name}" if rewrite else f"{name} is not formatted; `--write` rewrites it"
        )
    if check and changed:
        raise Exit(Status.FAILED)


def encode(
    grammar: GrammarFile,
    corpus: CorpusFile,
    output: OutputFile,
    column: Column = None,
    spaced: Spaced = None,
    as_json: Json = False,
) -> None:
    """Write a grammar and its corpus as a real bit string."""
    with announce_compilation():
        try:
            print_result(
                mdlc.encode(grammar, corpus, output=output, column=column, spaced=spaced), as_json
            )
        except mdlc.UnderivableError as error:
            print_result(error.score, as_json)
            print_diagnostics([error.diagnostic])
            raise Exit(Status.FAILED) from None


def decode(
    message: Annotated[Path, Argument(metavar="FILE", help="What `mdlc encode` wrote.")],
    grammar: Annotated[Path | None, Option(metavar="OUT", help="Write the grammar here.")] = None,
    corpus: Annotated[Path | None, Option(metavar="OUT", help="Write the corpus here.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Recover the grammar and the corpus from a bit string."""
    with announce_compilation():
        decoded = mdlc.decode(message, grammar=grammar, corpus=corpus, force=force)
    written = [str(path) for path in (grammar, corpus) if path is not None]
    if as_json or not written:
        print_result(decoded, as_json)
    else:
        print_diagnostics(decoded.messages())
    if written:
        print_note(f"wrote {' and '.join(written)}")


def export(
    grammar: GrammarFile,
    to: Annotated[str, Option(metavar="FORMAT", help="att, dot, latex, otsoft or json.")],
    underlying: Annotated[
        list[str] | None,
        Argument(
            metavar="[UR...]", parser=decode_argument, help="Forms to derive, for latex or otsoft."
        ),
    ] = None,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Write a grammar in another tool's format."""
    output = parse_output_path(output)
    with announce_compilation():
        exported = mdlc.export(grammar, *underlying or (), to=to, output=output)
    if as_json and to == "json":
        write_text(sys.stdout, exported.text)
    else:
        print_file_result(exported, as_json, output)
    if output is not None:
        for path in exported.name_extra_files(output):
            print_note(f"wrote {path}")
    elif exported.files and not as_json:
        print_note(f"this is the main file; `-o` writes {', '.join(exported.files)} beside it")


def report(
    grammar: GrammarFile,
    corpus: CorpusFile,
    output: Output = None,
    to: Annotated[
        str | None,
        Option(metavar="FORMAT", help="html, latex or text; by default as the output's suffix."),
    ] = None,
    history: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the curve that `learn --history` wrote.")
    ] = None,
    title: Annotated[
        str | None, Option(parser=decode_argument, metavar="TEXT", help="The heading.")
    ] = None,
    column: Column = None,
    spaced: Spaced = None,
    as_json: Json = False,
) -> None:
    """Write an analysis up: as one HTML page, in LaTeX, or without -o in the terminal."""
    to = to or ("text" if output is None else None)
    file = parse_output_path(output)
    with announce_compilation():
        page = mdlc.report(
            grammar,
            corpus,
            output=file,
            to=cast(Any, to),
            history=history,
            title=title,
            column=column,
            spaced=spaced,
        )
    print_file_result(page, as_json, file)
