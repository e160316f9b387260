"""A grammar in other tools' formats."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mdlc.model.diagnostic import MdlError
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Input, join_input
lazy from mdlc.render.export.att import build_att_files
lazy from mdlc.render.export.dot import format_lexicon_graph
lazy from mdlc.render.export.latex import format_latex_document
lazy from mdlc.render.export.otsoft import format_otsoft_tableaux
lazy from mdlc.render.export.plain import serialize_grammar

FORMATS = ("att", "dot", "latex", "otsoft", "json")


class ExportFiles(NamedTuple):
    text: str
    files: Mapping[str, str] = frozendict()
    """Further files, by the suffix that each takes in place of the main file's."""


def export(grammar: Grammar, to: str, underlying: Sequence[Input] = ()) -> ExportFiles:
    """`underlying` names the forms whose derivations or tableaux `latex` and `otsoft` draw."""
    if to not in FORMATS:
        raise MdlError(f"there is no format `{to}`", hint=f"choose one of {', '.join(FORMATS)}")
    if underlying and to not in ("latex", "otsoft"):
        raise MdlError(
            f"`{to}` holds the grammar alone, and no derivations",
            hint="leave the underlying forms out, or export to `latex` or `otsoft`",
        )
    match to:
        case "att":
            return ExportFiles(*build_att_files(grammar))
        case "dot":
            return ExportFiles(format_lexicon_graph(grammar))
        case "latex":
            return ExportFiles(format_latex_document(grammar, underlying))
        case "otsoft":
            return ExportFiles(format_otsoft_tableaux(grammar, list(map(join_input, underlying))))
    return ExportFiles(serialize_grammar(grammar))
