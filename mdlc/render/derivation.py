"""Derivation tables and tableaux."""

from collections.abc import Sequence
from itertools import pairwise

from mdlc.evaluate.derive import Column, Derivation, Step
from mdlc.evaluate.tableau import Candidate, Tableau
from mdlc.evaluate.tied_edits import TiedEdit
from mdlc.language.syntax.morphemes import spell_morpheme
from mdlc.model.form import Form
from mdlc.model.table import Table
from mdlc.render.document import EMPTY, Cell, Document, Grid, Paragraph, Styled, format_truncated
from mdlc.render.grammar import format_textbook, spell_form

MAX_SHOWN_OUTPUTS = 8
LARGE_TIE = 3
MAX_TABLE_WIDTH = 60
"""The maximum width, in characters, of the columns of one table."""


def build_derivations_document(table: Table, derivations: Sequence[Derivation]) -> Document:
    """A column for each output, and a row for each rule."""
    labels = ["underlying", *map(format_textbook, derivations[0].rules), "surface"]
    groups: list[list[list[Cell]]] = [[]]
    used = 0
    for derivation in derivations:
        for column in derivation.columns[:MAX_SHOWN_OUTPUTS]:
            width = len(spell_underlying(table, derivation)) + 4
            if used and used + width > MAX_TABLE_WIDTH:
                groups.append([])
                used = 0
            groups[-1].append(_build_cells(table, derivation, column))
            used += width
    document: Document = []
    for group in groups:
        header, *rows = zip(labels, *group, strict=True)
        document.append(Grid(list(map(str, header)), rows, footed=bool(derivations[0].rules)))
    if any(
        step.blocked for d in derivations for c in d.columns[:MAX_SHOWN_OUTPUTS] for step in c.steps
    ):
        note = "⟨ ⟩ marks a blocked site: the result is not a row of the table. See `mdlc show`."
        document.append(Paragraph(note, "faint"))
    for derivation in derivations:
        if derivation.count > MAX_SHOWN_OUTPUTS:
            form = spell_underlying(table, derivation)
            note = f"/{form}/ has {derivation.count:,} outputs; {MAX_SHOWN_OUTPUTS} are shown."
            document.append(Paragraph(note))
    return document


def spell_underlying(table: Table, derivation: Derivation) -> str:
    return "+".join(spell_morpheme(morpheme, table, EMPTY) for morpheme in derivation.morphemes)


def _build_cells(table: Table, derivation: Derivation, column: Column) -> list[Cell]:
    forms = pairwise([derivation.underlying, *(step.form for step in column.steps)])
    return [
        f"/{spell_underlying(table, derivation)}/",
        *(
            _build_cell(table, form, step)
            for (form, _), step in zip(forms, column.steps, strict=True)
        ),
        Styled(f"[{spell_form(table, column.surface)}]", "strong"),
    ]


def _build_cell(table: Table, before: Form, step: Step) -> Cell:
    result = (
        spell_form(table, step.form) if step.applied else "not applied" if step.skipped else "—"
    )
    if not step.blocked:
        return result if step.applied else Styled(result, "faint")
    symbols = enumerate(table.symbols(before))
    marked = "".join(
        f"⟨{symbol}⟩" if index in step.blocked else symbol for index, symbol in symbols
    )
    return Styled(f"{result} (blocked: {marked})", "warning")


def build_tableau_document(table: Table, tableau: Tableau) -> Document:
    def build_row(candidate: Candidate) -> list[Cell]:
        surface = spell_form(table, candidate.surface)
        marks = (
            Styled(cell, "bad" if column == candidate.fatal else "plain")
            if column < candidate.shaded_from
            else Styled(cell, "shaded")
            for column, cell in enumerate(candidate.cells)
        )
        return [Styled(f"☞ {surface}", "good") if candidate.winner else f"  {surface}", *marks]

    header = [
        f"/{spell_form(table, tableau.underlying)}/",
        *map(format_textbook, tableau.constraints),
    ]
    document: Document = [Grid(header, list(map(build_row, tableau.candidates)), boxed=True)]
    shown = sum(candidate.winner for candidate in tableau.candidates)
    if tableau.tie > shown:
        document.append(Paragraph(f"{tableau.tie:,} candidates tie; {shown} are shown."))
    if note := describe_tie(table, tableau):
        document.append(Paragraph(note))
    return document


def describe_tie(table: Table, tableau: Tableau) -> str:
    """Return a sentence on the edits that let the winners tie, or "" for an ordinary tie."""
    if free := [edit for edit in tableau.tied_edits if edit.is_free]:
        remedies = dict.fromkeys(
            "`Dep`" if not edit.source else "`Ident`" if edit.result else "`Max`" for edit in free
        )
        return (
            f"These edits are free, since no constraint counts them: {_list_edits(table, free)}. "
            f"Rank {' and '.join(remedies)}, with no argument, last."
        )
    if tableau.tie < LARGE_TIE:
        return ""
    edits = _list_edits(table, tableau.tied_edits)
    return f"The choice among these edits is free, since no constraint tells them apart: {edits}."


def _list_edits(table: Table, edits: Sequence[TiedEdit]) -> str:
    groups: dict[str, list[str]] = {}
    for source, result, _ in edits:
        if source and result:
            action = f"substituting {table.spell(source)} with"
        else:
            action = "inserting" if result else "deleting"
        groups.setdefault(action, []).append(table.spell(result or source))
    return "; ".join(
        f"{action} {format_truncated(names, MAX_SHOWN_OUTPUTS)}" for action, names in groups.items()
    )
