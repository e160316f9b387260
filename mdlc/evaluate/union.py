"""One feature table for several grammars, so that their symbols cost the same."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from mdlc.language.semantics.sequences import segment_as_change
from mdlc.model.bundle import Bundle
from mdlc.model.diagnostic import MdlError
from mdlc.model.form import FIRST
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Entry, Hmm, Lexicon
from mdlc.model.natural_classes import name_segment
from mdlc.model.rule import Environment, Rule
from mdlc.model.syllables import build_default_syllables, get_syllables, list_syllable_spans
from mdlc.model.table import Table, iterate_rows


def build_union(tables: Sequence[Table], names: Sequence[str]) -> Table:
    """Every segment, feature and implication. A value that no table gives is `0`."""
    given: dict[str, dict[str, tuple[str, str]]] = {}
    for table, name in zip(tables, names, strict=True):
        for segment, row in zip(table.segments, table.rows, strict=True):
            values = given.setdefault(segment, {})
            for feature, sign in zip(table.features, row, strict=True):
                earlier, where = values.setdefault(feature, (sign, name))
                if earlier != sign:
                    raise MdlError(
                        f"the feature tables contradict each other: `{segment}` is "
                        f"[{earlier}{feature}] in {where} and [{sign}{feature}] in {name}",
                        hint="make the values agree, or rename the feature in one grammar",
                    )
    features = tuple(dict.fromkeys(feature for table in tables for feature in table.features))
    rows = ("".join(values.get(f, "0")[0] for f in features) for values in given.values())
    implies = dict.fromkeys(implication for table in tables for implication in table.implies)
    aliases = dict(pair for table in tables for pair in table.aliases if pair[0] not in given)
    union = Table(features, tuple(given), tuple(rows), tuple(implies))
    return replace(union, aliases=tuple(aliases.items()), mark_onsets=tables[0].mark_onsets)


def is_same_table(one: Table, other: Table) -> bool:
    """For tables that do not contradict each other: they differ at most in order."""
    parts = ("features", "segments", "implies")
    return all(set(getattr(one, part)) == set(getattr(other, part)) for part in parts)


def translate_grammar(grammar: Grammar, table: Table) -> Grammar:
    """The grammar as if it had been written on a larger table."""
    old = grammar.table
    syllables = get_syllables(old) if list_syllable_spans(grammar.phonology) else old.syllables
    nodes = tuple(
        (name, tuple(sorted(own, key=table.column.__getitem__))) for name, own in old.nodes
    )
    table = replace(table, nodes=nodes, syllables=_translate_part(syllables, old, table))
    if table.syllables == build_default_syllables(table):
        table = replace(table, syllables=None)
    if old == table:
        return grammar
    rows = {FIRST + row: FIRST + table.row[s] for row, s in enumerate(grammar.table.segments)}
    lexicon = translate_lexicon(grammar.lexicon, rows)
    phonology = _translate_part(grammar.phonology, grammar.table, table)
    return replace(grammar, table=table, lexicon=lexicon, phonology=phonology)


def translate_lexicon(lexicon: Lexicon, rows: Mapping[int, int]) -> Lexicon:
    """Return `lexicon` with code points replaced; morphemes of a state that coincide are merged."""
    if isinstance(lexicon, Hmm):
        states = (
            state.replace_morphemes(
                dict.fromkeys(
                    m._replace(form=m.form.translate(rows)) for m in state.list_morphemes()
                )
            )
            for state in lexicon.states
        )
        return replace(lexicon, states=tuple(states))
    entries = (
        Entry(underlying.translate(rows), tuple(sorted(s.translate(rows) for s in suffixes)))
        for underlying, suffixes in lexicon.entries
    )
    return replace(lexicon, entries=tuple(entries))


def _translate_part(part: Any, old: Table, new: Table) -> Any:
    """Any part of a phonology, with each segment that it names picked out of the new table."""
    if isinstance(part, Bundle):
        name = part.name or ""
        is_segment = name in old.row and part == name_segment(old, old.row[name])
        return name_segment(new, new.row[name]) if is_segment else part
    if type(part) is tuple:
        return tuple(_translate_part(item, old, new) for item in part)
    if isinstance(part, Environment):
        return Environment(*_translate_part(tuple(part), old, new))
    if not is_dataclass(part) or isinstance(part, type):
        return part
    moved = {
        f.name: _translate_part(getattr(part, f.name), old, new) for f in fields(part) if f.compare
    }
    if isinstance(part, Rule) and isinstance(change := part.change, Bundle):
        if part.focus is not None and change.name is not None and change.name in old.row:
            moved["change"] = segment_as_change(new, moved["focus"], change.name)
        elif part.focus is None and not any(spec.variable for spec in change.specs):
            inserted = old.segments[next(iterate_rows(old.matching(change)))]
            if new.matching(change) != 1 << new.row[inserted]:
                moved["change"] = name_segment(new, new.row[inserted])
    return replace(part, **moved)
