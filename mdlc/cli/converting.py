"""The command that converts corpora."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import mdlc
from mdlc.cli.options import Column, Json, Output, Spaced, decode_argument, parse_output_path
from mdlc.cli.streams import print_file_result, print_note


def convert(
    corpus: Annotated[Path, Argument(metavar="FILE", help="A corpus in any format that is read.")],
    output: Output = None,
    column: Column = None,
    spaced: Spaced = None,
    where: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", parser=decode_argument, help="Keep the rows with this value."),
    ] = None,
    profile: Annotated[
        Path | None, Option(metavar="FILE", help="Turn spelling into IPA with this profile.")
    ] = None,
    draft_profile: Annotated[
        bool, Option("--draft-profile", help="Write a profile to edit, in place of the words.")
    ] = False,
    lowercase: Annotated[bool, Option("--lowercase", help="Lowercase the words first.")] = False,
    strip: Annotated[
        list[str] | None,
        Option(metavar="KINDS", help="Remove marks of stress,tone,length,diacritics."),
    ] = None,
    skip_unknown: Annotated[
        bool, Option("--skip-unknown", help="Drop the words that cannot be read.")
    ] = False,
    words: Annotated[bool, Option("--words", help="Turn paradigms into a plain list.")] = False,
    features: Annotated[
        Path | None, Option(metavar="TABLE", help="Segment by this table, as `init` does.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(
            metavar="SEGMENTS",
            parser=decode_argument,
            help="Take these as segments, as `init` does.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Select, transcribe and segment the words of a corpus."""
    output = parse_output_path(output)
    if draft_profile:
        if profile or strip or features or keep:
            message = "`--draft-profile` does not go with --profile, --strip, --features or --keep"
            raise mdlc.MdlError(message)
        draft = mdlc.draft_profile(
            corpus,
            output=output,
            column=column,
            spaced=spaced,
            where=where or (),
            lowercase=lowercase,
            skip_unknown=skip_unknown,
        )
        print_file_result(draft, as_json, output)
        print_note(
            "check each value, add rows for digraphs such as `ch`, and pass the file to --profile"
        )
        return
    converted = mdlc.convert(
        corpus,
        output=output,
        column=column,
        spaced=spaced,
        where=where or (),
        profile=profile,
        lowercase=lowercase,
        strip=strip or (),
        skip_unknown=skip_unknown,
        words=words,
        features=features,
        keep=keep or (),
    )
    print_file_result(converted, as_json, output)
