"""A Pygments lexer, made from the TextMate grammar so that editors and documents agree."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pygments.lexer import RegexLexer, bygroups, include
from pygments.token import Comment, Keyword, Name, Number, Operator, String, Text

from mdlc.language.resources import GRAMMAR

_TOKENS = {
    "comment.line.double-slash": Comment.Single,
    "string.quoted.double": String.Double,
    "constant.language": Keyword.Constant,
    "constant.numeric": Number,
    "keyword.control": Keyword,
    "keyword.operator": Operator,
    "storage.modifier": Keyword.Pseudo,
    "variable.parameter": Name.Variable,
    "entity.name.function": Name.Function,
    "entity.name.tag": Name.Label,
    "entity.name.type": Name.Class,
    "entity.other.attribute-name": Name.Attribute,
}


def _get_token_type(scoped: dict[str, Any]) -> Any:
    return _TOKENS[scoped["name"].removesuffix(".mdl")] if "name" in scoped else Text


def _build_action(pattern: dict[str, Any], captures: str) -> Any:
    """Groups must tile their match: Pygments drops the text between them."""
    if captures not in pattern:
        return _get_token_type(pattern)
    groups = range(1, re.compile(pattern.get("match") or pattern["begin"]).groups + 1)
    tokens = (_get_token_type(pattern[captures].get(str(group), {})) for group in groups)
    return bygroups(*tokens)  # type: ignore[no-untyped-call]


def _build_states(grammar: dict[str, Any]) -> dict[str, list[Any]]:
    """A state for each entry of the repository and for each `begin` … `end`."""
    states: dict[str, list[Any]] = {}
    anything = (r"[\s\S]", Text)

    def generate_rules(patterns: list[dict[str, Any]]) -> Iterator[Any]:
        for pattern in patterns:
            if "include" in pattern:
                yield include(pattern["include"].removeprefix("#"))
            elif "begin" in pattern:
                inner = states[name := str(len(states))] = [(pattern["end"], Text, "#pop")]
                inner += [*generate_rules(pattern["patterns"]), anything]
                yield pattern["begin"], _build_action(pattern, "beginCaptures"), name
            else:
                yield pattern["match"], _build_action(pattern, "captures")

    for key, entry in grammar["repository"].items():
        states[key] = list(generate_rules([entry] if "begin" in entry else entry["patterns"]))
    states["root"] = [*generate_rules(grammar["patterns"]), anything]
    return states


class MdlLexer(RegexLexer):
    name = "mdl"
    aliases = ("mdl",)
    filenames = ("*.mdl",)
    tokens = _build_states(json.loads((GRAMMAR / "mdl.tmLanguage.json").read_bytes()))
