"""A commented grammar to start learning from, made for one corpus."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mdlc.corpus.listing import DEFAULT_OPTIONS, ReadOptions
from mdlc.corpus.loading import read_corpus_file
from mdlc.corpus.survey import InventoryLoader, Survey, survey_corpus
from mdlc.features.affricates import UNTIED_AFFRICATES
from mdlc.features.counterparts import add_counterparts
from mdlc.features.identical_segments import distinguish_identical_segments
from mdlc.features.inventory import Inventory, keep_features
from mdlc.features.place import merge_palatal_sonorants, narrow_place_node
from mdlc.features.prosody import SYLLABIC_NAME
from mdlc.features.pruning import prune_features, prune_implications
from mdlc.features.table_files import read_table
from mdlc.features.tables import RowErrors, group_identical_rows
from mdlc.language.load import load_grammar, load_inventory, parse_grammar
from mdlc.language.placeholders import RANKING_PLACEHOLDER, RULES_PLACEHOLDER
from mdlc.language.printing.formatter import format_source
from mdlc.language.printing.printer import print_grammar
from mdlc.language.syntax.notation import print_bundle
from mdlc.language.syntax.tokens import quote_if_needed
from mdlc.model.bundle import Bundle, Spec
from mdlc.model.diagnostic import MdlError
from mdlc.model.grammar import Grammar
from mdlc.model.table import Table, iterate_rows
from mdlc.text.symbols import compute_skeleton

_PHONOLOGY = {
    "rules": RULES_PLACEHOLDER,
    "ot": RANKING_PLACEHOLDER
    + """\
constraints { Faith }

// What a candidate may do to its input.
gen { insert, delete, substitute }""",
}

_METRIC = """\
// The adaptive code prices each choice by how often it is made, and needs no weights.
metric { bits = adaptive }"""


def build_starting_grammar(
    corpus: Path,
    features: Path | None = None,
    theory: str = "rules",
    keep: Sequence[str] = (),
    options: ReadOptions = DEFAULT_OPTIONS,
) -> str:
    """The IPA table or `features`, cut to the corpus and to `keep`, as a self-contained file."""
    if theory not in _PHONOLOGY:
        raise MdlError(f"there is no theory `{theory}`", hint="choose `rules` or `ot`")
    source = read_corpus_file(corpus, options)
    load_with_modules, classes = load_features(features)
    found = survey_corpus(source, load_with_modules, keep, options)
    full = add_counterparts(found.table, found.inventory)
    if found.inventory.is_ipa:
        redundancies = load_inventory(("features.redundancies",)).table.implies
        implies = tuple(dict.fromkeys(full.implies + redundancies))
        full = merge_palatal_sonorants(replace(full, implies=implies))
    full = keep_features(full, found.inventory.list_used_features(full))
    table = prune_features(full)
    table = prune_implications(narrow_place_node(table) if found.inventory.is_ipa else table)
    table = distinguish_identical_segments(table, found.unmarked, found.inventory.is_ipa)
    table = replace(table, mark_onsets=found.mark_onsets)
    origin = "the IPA table" if features is None else features.name
    opening = (
        f"A grammar for {Path(source.name).name} ({found.corpus_words:,} distinct words). "
        f"Its {len(table.segments)} segments take their values from {origin}."
    )
    notes = [opening, *_generate_notes(found, full, table)]
    sections = [
        "\n//\n".join(map(_format_comment, notes)),
        _format_table(table),
        "\n".join(_format_classes(classes, full, table)),
        _PHONOLOGY[theory],
        _METRIC,
    ]
    return format_source("\n\n".join(filter(None, sections)) + "\n", "<grammar>")


def load_features(features: Path | None) -> tuple[InventoryLoader, tuple[Bundle, ...]]:
    if features is None:
        return load_inventory, parse_grammar("import features.ipa").classes
    is_grammar = features.suffix.lower() == ".mdl"
    row_errors: RowErrors = {}
    grammar = load_grammar(features) if is_grammar else Grammar(read_table(features, row_errors))

    def load_user_inventory(modules: tuple[str, ...]) -> Inventory:
        return replace(load_inventory(modules, grammar.table), row_errors=row_errors)

    classes = {bundle.name: bundle for bundle in grammar.classes}
    if syllabic := next(filter(SYLLABIC_NAME.fullmatch, grammar.table.features), None):
        for name, sign in (("C", "-"), ("V", "+")):
            classes.setdefault(name, Bundle((Spec(sign, syllabic),), name))
    return load_user_inventory, tuple(classes.values())


def _format_comment(text: str) -> str:
    return textwrap.fill(
        " ".join(text.split()),
        100,
        initial_indent="// ",
        subsequent_indent="// ",
        break_on_hyphens=False,
    )


def _generate_notes(found: Survey, full: Table, table: Table) -> Iterator[str]:
    in_ipa = found.inventory.is_ipa
    if dropped := [name for name in full.features if name not in table.column]:
        yield f"Left out, as these segments are distinct without them: {', '.join(dropped)}."
    if in_ipa and (untied := [s for s in table.segments if s.startswith(UNTIED_AFFRICATES)]):
        yield f"Read as one segment each: {' '.join(untied)}."
    if (
        in_ipa
        and "ts" not in map(compute_skeleton, table.segments)
        and {"t", "s"} <= set(table.segments)
    ):
        yield (
            "To read a sequence such as ts as one segment, or to add a segment that occurs only in "
            "underlying forms, run `mdlc init` again with `--keep ts`."
        )
    if extra := [s for s in table.segments if s in found.extra or s not in found.table.row]:
        yield f"Not in the corpus, but kept for underlying forms: {' '.join(extra)}."
    coronals = full.having.get(Spec("+", "coronal"), 0)
    if moved := [s for s in "ɲʎ" if in_ipa and s in full.row and coronals >> full.row[s] & 1]:
        yield f"Given the place of the affricates, not of palatal stops: {' '.join(moved)}."
    for feature in table.features:
        if feature not in full.column:
            owners = (table.segments[row] for row in iterate_rows(table.having[Spec("+", feature)]))
            yield f"The feature {feature} is added to set apart: {' '.join(owners)}"
    for same in group_identical_rows(table).values():
        yield f"The table gives {' and '.join(same)} the same values: add a feature."


def _format_table(table: Table) -> str:
    about = "// Where a change gives none of the segments above, these adjust the other features."
    marks = "// Stress and tone are printed on syllables, which may begin with these clusters."
    text = print_grammar(Grammar(table)).replace("\nimplies {", f"\n{about}\nimplies {{")
    return text.replace("\nsyllable_marks {", f"\n{marks}\nsyllable_marks {{")


def _format_classes(classes: Sequence[Bundle], full: Table, table: Table) -> Iterator[str]:
    """The named classes that have several members here, and can still be picked out."""
    named = set()
    for bundle in classes:
        members = full.matching(bundle)
        is_redundant = members.bit_count() < 2 or members in named
        if bundle.name in table.row or (
            is_redundant and not (members and bundle.name in ("C", "V"))
        ):
            continue
        kept = all(spec.feature in table.column for spec in bundle.specs)
        stated = Bundle(bundle.specs) if kept else table.smallest_bundle(members)
        if bundle.name and table.matching(stated) == members:
            named.add(members)
            yield f"class {quote_if_needed(bundle.name)} = {print_bundle(stated)}"
