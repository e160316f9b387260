"""The whole grammar as JSON, for programs that have no parser for `.mdl`."""

import json
from dataclasses import asdict

from mdlc.language.syntax.notation import print_constraint, print_rule
from mdlc.model.bundle import Bundle, Item, Mark, Maybe, OneOf, Pattern, Star, Tag
from mdlc.model.constraint import Clause, Constraint, Faith, Phonotactic, Ranking, Schema
from mdlc.model.form import BOUNDARY
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import FINAL, Hmm, Lexicon, WordList
from mdlc.model.rule import Position, Rule, Side
from mdlc.model.syllables import get_syllables, list_syllable_spans
from mdlc.model.table import Table
from mdlc.model.variables import uses_nodes

Json = dict[str, object]


def serialize_grammar(grammar: Grammar) -> str:
    table, phonology = grammar.table, grammar.phonology
    document: Json = {
        "version": _select_version(grammar),
        "features": table.features,
        "segments": {
            segment: dict(zip(table.features, row, strict=True))
            for segment, row in zip(table.segments, table.rows, strict=True)
        },
        "implies": [
            {
                "condition": _serialize_bundle(i.condition),
                "consequence": _serialize_bundle(i.consequence),
            }
            for i in table.implies
        ],
        "classes": [_serialize_bundle(bundle) for bundle in grammar.classes],
        "lexicon": _serialize_lexicon(grammar.lexicon, table),
    }
    if table.nodes:
        document["nodes"] = dict(table.nodes)
    if list_syllable_spans(phonology) or table.syllables:
        syllables = get_syllables(table)
        document["syllables"] = syllables and {
            "nucleus": _serialize_bundle(syllables.nucleus),
            "onset": _serialize_pattern(syllables.onset),
        }
    if isinstance(phonology, Ranking):
        document["constraints"] = [
            _serialize_constraint(constraint) for constraint in phonology.constraints
        ]
        document["gen"] = asdict(phonology.gen)
        document["schemata"] = [_serialize_schema(schema) for schema in phonology.schemata]
    else:
        document["rules"] = [_serialize_rule(rule) for rule in phonology]
    document["metric"] = asdict(grammar.metric)
    document["search"] = asdict(grammar.search) | {"fixed": sorted(grammar.search.fixed)}
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


def _select_version(grammar: Grammar) -> int:
    """Return 2 if a reader of version 1 would misinterpret `grammar`, and otherwise 1."""
    states = grammar.lexicon.states if isinstance(grammar.lexicon, Hmm) else ()
    tags = {tag for state in states for entry in state.tags for tag in entry}
    has_composites = any(BOUNDARY in form for state in states for form in state.morphemes)
    has_extended_rule = any(
        rule.has_sequence
        or rule.unless
        or rule.mentioned_tags
        or rule.exception_tag in tags
        or uses_nodes(grammar.table, rule.bundles())
        for rule in grammar.rules
    )
    return 2 if has_composites or has_extended_rule or list_syllable_spans(grammar.phonology) else 1


def _serialize_lexicon(lexicon: Lexicon, table: Table) -> Json:
    if isinstance(lexicon, WordList):
        entries = [
            {"underlying": table.symbols(form), "suffixes": list(map(table.symbols, suffixes))}
            for form, suffixes in lexicon.entries
        ]
        return {"kind": "wordlist", "by": lexicon.spelling, "entries": entries}
    names = {FINAL: "end"} | {index: state.name for index, state in enumerate(lexicon.states)}
    states = [
        {
            "name": state.name,
            "morphemes": list(map(table.symbols, state.morphemes)),
            "successors": [names[successor] for successor in state.successors],
        }
        | ({"tags": state.tags} if state.tags else {})
        for state in lexicon.states
    ]
    return {"kind": "hmm", "start": [names[state] for state in lexicon.initial], "states": states}


def _serialize_bundle(bundle: Bundle | None) -> Json | None:
    if bundle is None:
        return None
    if [spec.sign for spec in bundle.specs] == ["="]:
        return {"parameter": bundle.name}
    values = [{"feature": feature, "value": sign} for sign, feature in bundle.specs]
    return {"bundle": values} | ({} if bundle.name is None else {"name": bundle.name})


def _serialize_item(item: Item) -> Json | None:
    match item:
        case Mark():
            return {"mark": item.value}
        case Tag(name):
            return {"tag": name}
        case Star(bundle):
            return {"star": _serialize_bundle(bundle)}
        case Maybe(items):
            return {"maybe": _serialize_pattern(items)}
        case OneOf(alternatives):
            return {"one_of": [_serialize_pattern(items) for items in alternatives]}
    return _serialize_bundle(item)


def _serialize_pattern(pattern: Pattern) -> list[Json | None]:
    return [_serialize_item(item) for item in pattern]


def _serialize_side(side: Side) -> Json | None:
    if not isinstance(side, tuple):
        return _serialize_bundle(side)
    items = [
        {"position": item.number} | (_serialize_bundle(item.bundle) or {})
        if isinstance(item, Position)
        else _serialize_item(item)
        for item in side
    ]
    return {"sequence": items}


def _serialize_rule(rule: Rule) -> Json:
    unless = [
        {"left": _serialize_pattern(left), "right": _serialize_pattern(right)}
        for left, right in rule.unless
    ]
    conditions: Json = {"unless": unless, "in": rule.required_tag}
    return {
        "name": rule.name,
        "text": print_rule(rule),
        "focus": _serialize_side(rule.focus),
        "change": _serialize_side(rule.change),
        "left": _serialize_pattern(rule.left),
        "right": _serialize_pattern(rule.right),
        "optional": rule.optional,
        "direction": rule.direction.value,
    } | {key: value for key, value in conditions.items() if value}


def _serialize_clause(clause: Clause) -> Json:
    if isinstance(clause, Phonotactic):
        return {"phonotactic": _serialize_pattern(clause.pattern)}
    return {
        "source": _serialize_bundle(clause.source),
        "result": _serialize_bundle(clause.result),
        "outside": clause.outside,
        "left": _serialize_pattern(clause.left),
        "right": _serialize_pattern(clause.right),
    }


def _serialize_constraint(constraint: Constraint) -> Json:
    text: Json = {"text": print_constraint(constraint)}
    if isinstance(constraint, Phonotactic):
        return text | _serialize_clause(constraint)
    if isinstance(constraint, Faith):
        return text | {"schema": "Faith", "arguments": []}
    arguments = [a if isinstance(a, str) else _serialize_bundle(a) for a in constraint.arguments]
    return text | {"schema": constraint.schema.name, "arguments": arguments}


def _serialize_schema(schema: Schema) -> Json:
    return {
        "name": schema.name,
        "parameters": [parameter._asdict() for parameter in schema.parameters],
        "clauses": [_serialize_clause(clause) for clause in schema.clauses],
    }
