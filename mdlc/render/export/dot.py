"""The lexicon as a Graphviz graph."""

from collections.abc import Sequence
from textwrap import wrap

from mdlc.language.syntax.morphemes import spell_morpheme
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import FINAL, Hmm, Morpheme, State, WordList
from mdlc.model.table import Table

MAX_SHOWN = 200
"""Morphemes in one box; the rest are counted."""

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def format_lexicon_graph(grammar: Grammar) -> str:
    hmm = grammar.lexicon if isinstance(grammar.lexicon, Hmm) else _convert_to_hmm(grammar.lexicon)
    lines = ["rankdir=LR", "node [shape=box, style=rounded]"]
    lines += ["start [shape=circle]", "end [shape=doublecircle]"]
    lines += [f"start -> {_format_node(state)}" for state in hmm.initial]
    for index, state in enumerate(hmm.states):
        rows = [state.name, "", *_list_morpheme_lines(state.list_morphemes(), grammar.table)]
        # Graphviz reads no single string of much over 16,000 bytes, but it joins strings.
        label = " + ".join(f'"{row.translate(_ESCAPES)}\\n"' for row in rows)
        lines.append(f"{_format_node(index)} [label={label}]")
        lines += [
            f"{_format_node(index)} -> {_format_node(successor)}" for successor in state.successors
        ]
    return "digraph lexicon {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _format_node(state: int) -> str:
    return "end" if state == FINAL else f"q{state + 1}"


def _list_morpheme_lines(morphemes: Sequence[Morpheme], table: Table) -> list[str]:
    text = " ".join(spell_morpheme(morpheme, table, "∅") for morpheme in morphemes[:MAX_SHOWN])
    rows = wrap(
        text, max(24, round(2 * len(text) ** 0.5)), break_on_hyphens=False, break_long_words=False
    )
    hidden = len(morphemes) - MAX_SHOWN
    return rows + [f"and {hidden:,} more"] * (hidden > 0)


def _convert_to_hmm(words: WordList) -> Hmm:
    """The URs that share their pointers make one box, and their suffixes another."""
    groups: dict[tuple[Form, ...], list[Form]] = {}
    for underlying, suffixes in words.entries:
        groups.setdefault(suffixes, []).append(underlying)
    initial: list[int] = []
    states: list[State] = []
    for suffixes, forms in groups.items():
        initial.append(len(states))
        if suffixes:
            states.append(State("URs", tuple(forms), (len(states) + 1, FINAL)))
            states.append(State("suffixes", suffixes, (FINAL,)))
        else:
            states.append(State("URs", tuple(forms), (FINAL,)))
    return Hmm(tuple(initial), tuple(states))
