"""From `features`, `diacritics`, `keep`, `class` and `implies` to a table and its names."""

from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from mdlc.corpus.segmenter import Segmenter
from mdlc.features.affricates import adopt_spelling
from mdlc.features.inventory import Diacritic, Inventory, keep_features
from mdlc.features.table_files import read_table
from mdlc.features.tables import RowErrors, build_table
from mdlc.language.semantics.modules import Program
from mdlc.language.semantics.scope import Scope, collect_variables
from mdlc.language.semantics.table_additions import (
    add_features,
    resolve_aliases,
    resolve_mark_onsets,
    resolve_nodes,
)
from mdlc.language.syntax.morphemes import split_tags
from mdlc.language.syntax.source import Node
from mdlc.language.syntax.tokens import (
    get_name,
    iterate_pieces,
    list_piece_texts,
    split_block_lines,
    unquote_word,
)
from mdlc.model.bundle import Bundle
from mdlc.model.diagnostic import MdlError, Span
from mdlc.model.rule import Rule
from mdlc.model.table import Implication, Table, iterate_rows
from mdlc.text.hints import format_names, suggest_name


def resolve_inventory(program: Program, table: Table | None = None) -> Inventory:
    """Return `table`, or else the table of `program`, with added features and diacritics."""
    row_errors: RowErrors = {}
    table = table or _read_base_table(
        program, row_errors if _list_kept_words(program, "segments") else None
    )
    inventory = add_features(program, table)
    nodes = inventory.table.nodes + resolve_nodes(program, inventory.table)
    table = replace(inventory.table, nodes=nodes)
    lines = (line for block in program.all("diacritics") for line in block.children)
    diacritics = tuple(_resolve_diacritic(line, Scope(table, table)) for line in lines)
    return replace(inventory, table=table, diacritics=diacritics, row_errors=row_errors)


def _read_base_table(program: Program, row_errors: RowErrors | None) -> Table:
    node = program.find_single("feature table", "features", "features_from")
    if node is None:
        raise MdlError(
            "this grammar has no feature table",
            Span(program.main.name),
            'add `import features.ipa`, `features from "table.csv"` or `features { … }`',
        )
    given = node.children[0]
    if node.kind == "features":
        return _read_inline_table(given)
    return read_table(program.resolve_file(given), row_errors)


def _read_inline_table(block: Node) -> Table:
    lines = list(split_block_lines(block))
    if not lines:
        raise block.error(
            "the feature table is empty",
            "write a header of feature names, then one segment a line with its values",
        )
    header = list(iterate_pieces(lines[0]))
    if any(name.text in ("+", "-") for name in header):
        raise lines[0].error(
            "the feature table has no header", "name the features on its first line"
        )
    for name in header:
        if not get_name(name):
            raise name.error("this feature has no name", "give it one")
    rows = [(list_piece_texts(line), line.span) for line in lines[1:]]
    return build_table(
        [(unquote_word(name.text), name.span) for name in header],
        [(unquote_word(symbol), values, span) for (symbol, *values), span in rows],
    )


def _resolve_diacritic(node: Node, scope: Scope) -> Diacritic:
    _reject_variables(node, "a diacritic")
    *condition, change = map(scope.resolve_bundle, node.all("bundle"))
    mark, rare = unquote_word(node.children[0].text), node.find("RARE") is not None
    return Diacritic(mark, condition[0] if condition else Bundle(), change, rare)


def _reject_variables(node: Node, what: str) -> None:
    for sign in collect_variables(node):
        raise sign.error(f"{what} cannot hold a variable", "write `+`, `-` or `0`")


def resolve_scope(program: Program) -> Scope:
    inventory = resolve_inventory(program)
    segments, features = (
        _list_kept_words(program, "segments"),
        _list_kept_words(program, "features"),
    )
    if segments:
        wide = inventory.select((unquote_word(node.text), node.span) for node in segments)
    else:
        texts = list(_collect_symbols(program))
        wide = adopt_spelling(inventory.build_full_table(texts), " ".join(texts))
        if inventory.movable_marks:
            wide = replace(wide, mark_onsets=Segmenter(wide).find_mark_onsets(texts))
    wide = replace(wide, aliases=resolve_aliases(program, wide))
    wide = replace(wide, mark_onsets=resolve_mark_onsets(program, wide))
    base = inventory.table
    rows = dict(zip(base.segments + wide.segments, base.rows + wide.rows, strict=True))
    uncut = Table(wide.features, tuple(rows), tuple(rows.values()))
    names = [Scope(wide, wide).resolve_feature(node) for node in features]
    names = names or inventory.list_used_features(wide)
    scope = Scope(keep_features(wide, names), uncut)
    classes = _resolve_classes(program, scope)
    wide = replace(wide, implies=resolve_implies(program, Scope(uncut, uncut, classes)))
    table = keep_features(wide, names)
    return Scope(table, uncut, {n: bundle for n, bundle in classes.items() if n not in table.row})


def _collect_symbols(program: Program) -> Iterator[str]:
    """The text in which the grammar may use a segment with a diacritic."""
    for statement in program.all(
        "lexicon", "wordlist", "rules", "constraints", "class", "schema", "syllables"
    ):
        for node in statement.walk():
            if node.kind in ("LIST", "ENTRIES"):
                words = list_piece_texts(node)
                yield from (split_tags(word)[0] for word in words) if "<" in node.text else words
            elif node.kind == "pattern":
                yield from (name.text for name in node.walk() if name.kind == "NAME")


def _list_kept_words(program: Program, what: str) -> list[Node]:
    """The words of a file's `keep` statements; they replace those of the files that it imports."""
    words: list[Node] = []
    for statement in program.all("keep"):
        kind, given = statement.children
        if kind.text not in ("segments", "features"):
            hint = suggest_name(
                kind.text, ("segments", "features"), "write `keep segments a i p t`"
            )
            raise kind.error("`keep` is followed by `segments` or `features`", hint)
        if not (more := list(iterate_pieces(given))):
            raise statement.error("this keeps nothing", f"list the {kind.text} to keep")
        if kind.text == what:
            if words and words[0].source is not statement.source:
                words = []
            words += more
    return words


def _resolve_classes(program: Program, scope: Scope) -> dict[str, Bundle]:
    """An imported class is read against the uncut table, so that no `keep` can break its module."""
    bodies = {node.children[0]: node.children[1] for node in program.all("class")}
    definitions = program.locate_definitions("class", list(bodies))
    needs = {
        name: {get_name(n) for n in bodies[definition].walk() if n.kind == "NAME"}
        & definitions.keys()
        for name, definition in definitions.items()
    }
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as cycle:
        raise definitions[cycle.args[1][0]].error(
            f"a class is defined by itself: {' -> '.join(cycle.args[1])}",
            "define it with a bundle, as in `class V = [+syl]`",
        ) from None
    classes: dict[str, Bundle] = {}
    for name in order:
        own = definitions[name].source is program.main
        if own and (name in scope.table.row or definitions[name].text in ("0", "∅", "_")):
            what = "a segment" if name in scope.table.row else "part of the notation"
            raise definitions[name].error(
                f"`{name}` is already {what}", "give the class another name"
            )
        within = Scope(scope.table if own else scope.uncut, scope.uncut, classes)
        classes[name] = replace(_resolve_class(bodies[definitions[name]], within), name=name)
    return {name: classes[name] for name in definitions}


def _resolve_class(body: Node, scope: Scope) -> Bundle:
    _reject_variables(body, "a class")
    members = body.children
    if len(members) == 1 and members[0].kind == "one_of":
        members = tuple(item for pattern in members[0].children for item in pattern.children)
    for member in members:
        if member.kind not in ("NAME", "bundle"):
            raise member.error(
                f"`{member.text}` cannot stand in a class",
                "write a bundle, or segments: `{p, t, k}`",
            )
    if len(members) == 1:
        return scope.resolve_bundle(members[0])
    table, segments = scope.table, 0
    for member in members:
        segments |= table.matching(scope.resolve_bundle(member))
    if not segments:
        raise body.error("this class has no segments", "check its values against the feature table")
    bundle = table.smallest_bundle(segments)
    if others := table.matching(bundle) & ~segments:
        raise body.error(
            "these segments are not a natural class: every bundle that holds them also holds "
            + format_names(table.segments[row] for row in iterate_rows(others)),
            "add those, or add a feature that sets the class apart",
        )
    return bundle


def resolve_implies(program: Program, scope: Scope) -> tuple[Implication, ...]:
    implications: list[Implication] = []
    for line in (line for block in program.all("implies") for line in block.children):
        sides = [scope.resolve_single(side, "a side of `=>`") for side in line.children]
        if None in sides:
            raise line.error("`0` cannot stand in an implication", "for any segment, write `[]`")
        condition, consequence = (
            Bundle(scope.resolve_bundle(side).specs) for side in sides if side
        )
        bindings = Rule(condition, None).bindings()
        if {spec.variable for spec in consequence.specs} - {None, *bindings[0]}:
            raise line.children[1].error(
                "nothing gives this variable a value", "use it before `=>` too"
            )
        implications += (
            Implication(condition.bind_variables(b), consequence.bind_variables(b))
            for b in bindings
        )
    # Stress and tone are repaired first, before an implication about quality can change a vowel.
    added = {get_name(name) for node in program.all("feature") for name in node.all("NAME")}

    def is_segmental(implication: Implication) -> bool:
        return not any(spec.feature in added for spec in implication.condition.specs)

    return tuple(sorted(implications, key=is_segmental))
