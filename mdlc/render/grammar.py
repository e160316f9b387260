"""A grammar in textbook notation, with the bits of each part."""

from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import NamedTuple

from mdlc.encoding.codes import get_code, list_symbol_strings
from mdlc.encoding.length import (
    count_constraint_bits,
    count_phonology_bits,
    count_rule_bits,
    count_tagged_lexicon_bits,
)
from mdlc.language.semantics.changes import Blocked, list_blocked_segments
from mdlc.language.syntax.morphemes import spell_morpheme
from mdlc.language.syntax.notation import (
    print_bundle,
    print_conditions,
    print_constraint,
    print_side,
)
from mdlc.model.constraint import Constraint, Gen, Ranking
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar, Metric, Phonology
from mdlc.model.lexicon import FINAL, Hmm
from mdlc.model.rule import Direction, Rule
from mdlc.model.table import Table
from mdlc.render.document import (
    EMPTY,
    Block,
    Document,
    Grid,
    Heading,
    Interlinear,
    Items,
    Paragraph,
)
from mdlc.text.numbers import format_bits, format_count


class Section(NamedTuple):
    """A state of an HMM, or one of the lists of a word list."""

    name: str
    morphemes: list[str]
    successors: list[str]
    bits: float | None


class Member(NamedTuple):
    """A rule or a constraint."""

    subject: Rule | Constraint
    text: str
    bits: float


def describe_table_size(table: Table) -> str:
    segments = format_count(len(table.segments), "segment")
    return f"{segments}, {format_count(len(table.features), 'feature')}"


def spell_form(table: Table, form: Form) -> str:
    return table.spell(form) or EMPTY


def format_textbook(member: Rule | Constraint) -> str:
    if not isinstance(member, Rule):
        return print_constraint(member)

    focus, change = (print_side(side) if side else EMPTY for side in (member.focus, member.change))
    words = [
        f"{member.name}:" if member.name else "",
        focus,
        "→",
        change,
        *print_conditions(member),
    ]
    manner = ["optional"] * member.optional
    manner += [member.direction.value] * (member.direction is not Direction.SIMULTANEOUS)
    return " ".join(filter(None, words)) + (f"   {' '.join(manner)}" if manner else "")


def list_phonology_lines(phonology: Phonology) -> list[str]:
    if isinstance(phonology, Ranking):
        return [" ≫ ".join(map(format_textbook, phonology.constraints))]
    return list(map(format_textbook, phonology))


def format_metric(metric: Metric) -> str:
    changed = [f.name for f in fields(metric) if getattr(metric, f.name) != f.default]
    settings = (f"{name} = {getattr(metric, name)}" for name in dict.fromkeys(["bits", *changed]))
    return ", ".join(setting.removesuffix(".0") for setting in settings)


def list_sections(grammar: Grammar) -> list[Section]:
    table, lexicon = grammar.table, grammar.lexicon
    if not isinstance(lexicon, Hmm):
        pointers = {s: f"-{table.spell(s)}" for s in lexicon.suffixes}
        words = [
            table.spell(word)
            + ("{" + ",".join(map(pointers.__getitem__, own)) + "}" if own else "")
            for word, own in lexicon.entries
        ]
        lists = [("words", words), ("suffixes", list(pointers.values()))]
        return [Section(name, listed, [], None) for name, listed in lists if listed]
    if not lexicon.states:
        return []
    names = dict(enumerate(state.name for state in lexicon.states)) | {FINAL: "end"}
    start, *bits = (s.bits for s in get_code(grammar.metric).describe_lexicon(lexicon, table))
    return [
        Section("start", [], [names[s] for s in lexicon.initial], start),
        *(
            Section(
                state.name,
                [spell_morpheme(morpheme, table, EMPTY) for morpheme in state.list_morphemes()],
                [names[s] for s in state.successors],
                own,
            )
            for state, own in zip(lexicon.states, bits, strict=True)
        ),
    ]


def list_members(grammar: Grammar) -> list[Member]:
    table, phonology, metric = grammar.table, grammar.phonology, grammar.metric
    if isinstance(phonology, Ranking):
        return [
            Member(
                each, format_textbook(each), count_constraint_bits(each, phonology, table, metric)
            )
            for each in phonology.constraints
        ]
    return [
        Member(rule, format_textbook(rule), count_rule_bits(rule, table, metric))
        for rule in phonology
    ]


def build_grammar_document(grammar: Grammar) -> Document:
    table = grammar.table
    size = describe_table_size(table)
    return [
        Heading("Segments", size),
        Items(table.segments),
        *_describe_lexicon(grammar),
        *_describe_phonology(grammar),
        Heading("Metric", format_metric(grammar.metric)),
    ]


def _describe_lexicon(grammar: Grammar) -> Iterator[Block]:
    lexicon = grammar.lexicon
    title = "Lexicon" if isinstance(lexicon, Hmm) else f"Word list by {lexicon.spelling}"
    yield Heading(title, format_count(count_tagged_lexicon_bits(grammar), "bit"))
    if not (sections := list_sections(grammar)):
        yield Paragraph("Empty: `mdlc learn` begins from the corpus itself.", "faint")
    for name, morphemes, successors, bits in sections:
        sizes = [format_count(len(morphemes), "morpheme")] if morphemes else []
        sizes += [] if bits is None else [format_count(bits, "bit")]
        yield Heading(f"{name} → {', '.join(successors)}" if successors else name, ", ".join(sizes))
        yield Items(morphemes)


def _describe_phonology(grammar: Grammar) -> Iterator[Block]:
    table, phonology = grammar.table, grammar.phonology
    bits = format_count(count_phonology_bits(phonology, table, grammar.metric), "bit")
    rows = [(str(n), m.text, format_bits(m.bits)) for n, m in enumerate(list_members(grammar), 1)]
    if isinstance(phonology, Ranking):
        edits = [edit.name for edit in fields(Gen) if getattr(phonology.gen, edit.name)]
        yield Heading("Ranking", f"{bits}; candidates may {', '.join(edits) or 'not change'}")
        yield Grid(("", "constraint, highest first", "bits"), rows, numeric=(0, 2))
        return
    yield Heading("Rules", bits)
    yield Grid(("", "rule", "bits"), rows, numeric=(0, 2)) if rows else Paragraph("None.", "faint")
    if blocked := [
        (str(n), *_serialize_blocked(each).values())
        for n, rule in enumerate(phonology, 1)
        for each in list_blocked_segments(table, rule)
    ]:
        yield Heading("Blocked", "left alone, because the result is not a row of the table")
        yield Grid(
            ("rule", "segment", "nearest row", "which lacks", "and has"), blocked, numeric=(0,)
        )


def _serialize_blocked(blocked: Blocked) -> dict[str, str]:
    lacks, has = print_bundle(blocked.lacking), print_bundle(blocked.instead)
    return {"segment": blocked.segment, "nearest": blocked.nearest, "lacks": lacks, "has": has}


def serialize_summary(grammar: Grammar) -> dict[str, object]:
    table, phonology, metric = grammar.table, grammar.phonology, grammar.metric

    def serialize_member(member: Member) -> dict[str, object]:
        if not isinstance(member.subject, Rule):
            return {"constraint": member.text, "bits": member.bits}
        blocked = list(map(_serialize_blocked, list_blocked_segments(table, member.subject)))
        return {"rule": member.text, "bits": member.bits, "blocked": blocked}

    sections = "states" if isinstance(grammar.lexicon, Hmm) else "lists"
    members = "constraints" if isinstance(phonology, Ranking) else "rules"
    return {
        "lexicon": count_tagged_lexicon_bits(grammar),
        "phonology": count_phonology_bits(phonology, table, metric),
        "segments": list(table.segments),
        "features": list(table.features),
        sections: [section._asdict() for section in list_sections(grammar)],
        members: list(map(serialize_member, list_members(grammar))),
        "metric": asdict(metric),
    }


def build_codes_document(grammar: Grammar) -> Document:
    """Each symbol over its code, as the papers lay them out."""
    document: Document = []
    for string in list_symbol_strings(grammar):
        document.append(Heading(f"{string.part}: {string.title}", format_count(string.bits, "bit")))
        document.append(Interlinear(string.symbols))
    if grammar.metric.bits != "whole":
        note = f"The codes are whole bits; the lengths are those of `bits = {grammar.metric.bits}`."
        document.append(Paragraph(note, "faint"))
    return document


def serialize_codes(grammar: Grammar) -> list[dict[str, object]]:
    return [
        string._asdict() | {"symbols": [coded._asdict() for coded in string.symbols]}
        for string in list_symbol_strings(grammar)
    ]
