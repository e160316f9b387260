"""Statements that extend a table: `feature`, `node`, `alias` and `syllable_marks`."""

from dataclasses import replace

from mdlc.corpus.segmenter import get_segmenter
from mdlc.features.inventory import Inventory
from mdlc.features.tables import MAX_FEATURES
from mdlc.language.semantics.modules import Program
from mdlc.language.semantics.scope import Scope
from mdlc.language.syntax.source import Node
from mdlc.language.syntax.tokens import get_name, iterate_pieces
from mdlc.model.diagnostic import LimitError
from mdlc.model.table import Table
from mdlc.text.hints import suggest_name
from mdlc.text.symbols import compute_skeleton, decompose, reject_invisible


def add_features(program: Program, table: Table) -> Inventory:
    """Return `table` with a column for each declared feature that it lacks."""
    columns: dict[str, set[int]] = {}
    declared, rare = set(), set()
    for statement in program.all("feature"):
        members = statement.find("LIST")
        for node in statement.all("NAME"):
            name = get_name(node)
            reject_invisible(name, node.span)
            if not name:
                raise node.error("this feature has no name", "give it one")
            declared.add(name)
            if name in table.column:
                if members:
                    raise node.error(f"the table already has `{name}`", "choose another name")
                continue
            if len(table.features) + len(columns) >= MAX_FEATURES:
                raise LimitError(
                    f"the table passes the limit of {MAX_FEATURES} features", node.span
                )
            rows = columns.setdefault(name, set())
            rows.update(
                _find_row(table, member) for member in (iterate_pieces(members) if members else ())
            )
            if statement.find("RARE"):
                rare.add(name)
    extended = tuple(
        values + "".join("+" if row in rows else "-" for rows in columns.values())
        for row, values in enumerate(table.rows)
    )
    table = replace(table, features=(*table.features, *columns), rows=extended)
    return Inventory(table, added=frozenset(declared), rare=frozenset(rare))


def _find_row(table: Table, member: Node) -> int:
    name = get_name(member)
    alike = (
        row
        for row, segment in enumerate(table.segments)
        if compute_skeleton(segment) == compute_skeleton(name)
    )
    if (row := table.row.get(name, next(alike, None))) is None:
        raise member.error(
            f"`{name}` is not a row of the feature table",
            "list segments without diacritics; a line of `diacritics` gives a mark the feature",
        )
    return row


def resolve_nodes(program: Program, table: Table) -> tuple[tuple[str, tuple[str, ...]], ...]:
    statements = {statement.children[0]: statement for statement in program.all("node")}
    nodes = []
    for name, node in program.locate_definitions("node", list(statements)).items():
        if name in table.column:
            if node.source is not program.main:
                continue
            raise node.error(f"`{name}` is already a feature", "give the node another name")
        members = set(
            map(Scope(table, table).resolve_feature, iterate_pieces(statements[node].children[1]))
        )
        if not members:
            raise node.error(f"node `{name}` has no features", "list them inside the braces")
        nodes.append((name, tuple(feature for feature in table.features if feature in members)))
    return tuple(nodes)


def resolve_aliases(program: Program, table: Table) -> tuple[tuple[str, str], ...]:
    """Return the aliases of `table`, and the declared ones whose target it contains."""
    aliases = dict(table.aliases)
    text = decompose(" ".join(table.segments))
    for statement in program.all("alias"):
        alias, target = map(get_name, statement.children)
        if len(alias.split()) != 1 or len(target.split()) != 1:
            raise statement.error("each side of an alias is one symbol", "write `alias g = ɡ`")
        if decompose(alias) in text:
            problem = statement.children[0], f"the table already uses `{alias}`", "delete the alias"
        elif decompose(target) not in text:
            hint = suggest_name(target, table.segments, "write a segment of the table after `=`")
            problem = statement.children[1], f"`{target}` is not in the feature table", hint
        else:
            aliases[alias] = target
            continue
        # No `keep` can break an imported file.
        if statement.source is program.main:
            raise problem[0].error(*problem[1:])
    return tuple(aliases.items())


def resolve_mark_onsets(program: Program, table: Table) -> tuple[tuple[str, ...], ...] | None:
    """Return the clusters of `syllable_marks`, without imported ones whose segments are cut."""
    statement = program.find_single("`syllable_marks`", "syllable_marks")
    if statement is None:
        return table.mark_onsets
    segmenter, words = get_segmenter(table), list(iterate_pieces(statement.children[0]))
    if statement.source is program.main:
        forms = [segmenter.split(get_name(word), word.span) for word in words]
    else:
        forms = list(filter(None, segmenter.split_all(list(map(get_name, words)))))
    return tuple(tuple(table.symbols(form)) for form in forms if form)
