"""From the `syllables` statement, or its default, to the table's syllables."""

from dataclasses import replace

from mdlc.language.semantics.modules import Program
from mdlc.language.semantics.scope import Scope, collect_variables
from mdlc.language.syntax.source import Node
from mdlc.model.bundle import Mark, Syllables, iterate_atoms
from mdlc.model.diagnostic import MdlError, Span
from mdlc.model.grammar import Phonology
from mdlc.model.syllables import build_default_syllables, list_syllable_spans
from mdlc.model.table import Table
from mdlc.text.hints import suggest_name

_PARTS = ("nucleus", "onset")
_EXAMPLE = "`syllables { nucleus = V, onset = C }`"


def add_syllables(program: Program, scope: Scope, phonology: Phonology) -> Table:
    """Return the table with its syllables, unless they are the table's own default or unused."""
    parts = _collect_parts(program)
    spans = list_syllable_spans(phonology)
    if not parts and not spans:
        return scope.table
    default = build_default_syllables(scope.table)
    span = next(iter(parts.values())).span if parts else spans[0]

    if node := parts.get("nucleus"):
        single = scope.resolve_single(node, "a nucleus")
        if single is None or collect_variables(node):
            raise node.error(f"`{node.text}` cannot be a nucleus", "write a class, such as `V`")
        nucleus = scope.resolve_bundle(single)
    elif "V" in scope.classes:
        nucleus = scope.resolve_class("V", span)
    elif default:
        nucleus = default.nucleus
    else:
        raise _build_missing_part_error("nucleus", "V", span)

    if node := parts.get("onset"):
        onset = replace(scope, in_onset=True).resolve_pattern(node)
        if Mark.SYLLABLE in iterate_atoms(onset):
            raise node.error("an onset cannot hold a syllable edge", "delete `.`")
    elif "C" in scope.classes:
        onset = (scope.resolve_class("C", span),)
    elif default:
        onset = default.onset
    else:
        raise _build_missing_part_error("onset", "C", span)

    syllables = Syllables(nucleus, onset)
    return replace(scope.table, syllables=None if syllables == default else syllables)


def _collect_parts(program: Program) -> dict[str, Node]:
    """Return the pattern of each part. A file's parts override those that it imports."""
    parts: dict[str, Node] = {}
    for statement in program.all("syllables"):
        for name, pattern in (part.children for part in statement.children):
            if name.text not in _PARTS:
                hint = suggest_name(name.text, _PARTS, f"write {_EXAMPLE}; the rest is coda")
                raise name.error(f"`syllables` has no part `{name.text}`", hint)
            if (earlier := parts.get(name.text)) and earlier.source is pattern.source:
                raise name.error(f"`{name.text}` is already set at {earlier.line}", "delete one")
            parts[name.text] = pattern
    return parts


def _build_missing_part_error(part: str, class_name: str, span: Span | None) -> MdlError:
    return MdlError(
        f"syllables need a pattern for the {part}, and there is no class `{class_name}`",
        span,
        f"define the class, or write {_EXAMPLE} with bundles of your own",
    )
