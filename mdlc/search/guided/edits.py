"""The single-segment edits between two forms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from mdlc.model.bundle import Bundle
from mdlc.model.form import BOUNDARY, Form, segment_form, segment_row
from mdlc.model.rule import Rule
from mdlc.model.table import Table, iterate_rows
from mdlc.model.variables import bind_change, iterate_bindings, match_segments

_MAX_CHANGED_FEATURES = 4


class Edit(NamedTuple):
    """An insertion has an empty `source`, and a deletion an empty `result`."""

    source: Form
    result: Form


def align_forms(source: Form, target: Form) -> Iterator[tuple[int, Edit]]:
    """Yield a shortest sequence of edits, each with its index in `source`."""
    for operation in Levenshtein.editops(source, target):
        kind, index, other = operation.tag, operation.src_pos, operation.dest_pos
        old, new = source[index : index + 1], target[other : other + 1]
        yield index, Edit("" if kind == "insert" else old, "" if kind == "delete" else new)


def list_edits(inputs: Iterable[Form], words: Iterable[Form]) -> list[Edit]:
    """Return the distinct edits that turn each of `inputs` into its word, commonest first."""
    pairs = zip((form.replace(BOUNDARY, "") for form in inputs), words, strict=True)
    counts = Counter(edit for pair in pairs if pair[0] != pair[1] for _, edit in align_forms(*pair))
    return [edit for edit, _ in counts.most_common()]


@lru_cache(maxsize=1 << 10)
def list_substitutions(table: Table, rule: Rule) -> list[Edit]:
    """Return the substitutions that a rule over one segment can make, in any context."""
    if not (isinstance(rule.focus, Bundle) and isinstance(rule.change, Bundle)):
        return []
    pairs = (
        (row, table.changed(row, bind_change(table, rule.change, binding)))
        for binding in iterate_bindings(table, [rule.focus, rule.change])
        for row in iterate_rows(match_segments(table, rule.focus, binding))
    )
    edits = (Edit(segment_form(a), segment_form(b)) for a, b in pairs if b not in (None, a))
    return list(dict.fromkeys(edits))


def list_transpositions(form: Form) -> list[Form]:
    return [form[: i - 1] + form[i] + form[i - 1] + form[i + 1 :] for i in range(1, len(form))]


def undo_edits(edits: Sequence[Edit], forms: Iterable[Form]) -> Iterator[Form]:
    """Undo one insertion or substitution, at one site or from that site on, in any context."""
    sources: dict[Form, list[Form]] = {}
    for source, result in edits:
        sources.setdefault(result, []).append(source)
    for form in forms if sources else ():
        for index, segment in enumerate(form):
            for source in sources.get(segment, ()):
                yield form[:index] + source + form[index + 1 :]
                yield form[:index] + form[index:].replace(segment, source)


@lru_cache(maxsize=1 << 14)
def describe_edit(table: Table, edit: tuple[Form, Form]) -> str:
    """Return a label that `edit` shares with the edits that one rule is likely to make.

    A substitution is labelled by the new values, with `.` for each feature that it keeps.
    """
    if not all(edit):
        return f"insert {ord(edit[1])}" if edit[1] else "delete"
    old, new = (table.rows[segment_row(segment)] for segment in edit)
    return "".join(value if value != was else "." for was, value in zip(old, new, strict=True))


def describe_edits(table: Table, source: Form, target: Form) -> str:
    return ",".join(describe_edit(table, edit) for _, edit in align_forms(source, target))


@lru_cache(maxsize=1 << 14)
def count_changed_features(table: Table, edit: Edit) -> int:
    """Return 0 for an insertion or a deletion."""
    return len(describe_edit(table, edit).replace(".", "")) if all(edit) else 0


@lru_cache(maxsize=1 << 14)
def label_substitution(table: Table, edit: Edit) -> frozenset[str]:
    """Return its label, and each new value that no smaller change of the source has."""
    label, size = describe_edit(table, edit), count_changed_features(table, edit)
    if size > _MAX_CHANGED_FEATURES:
        return frozenset()
    others = (Edit(edit.source, segment_form(row)) for row in range(len(table.segments)))
    smaller = [describe_edit(table, e) for e in others if count_changed_features(table, e) < size]
    values = (
        f"{value}{index}"
        for index, value in enumerate(label)
        if all(other[index] != value for other in smaller)
    )
    return frozenset([label, *values])
