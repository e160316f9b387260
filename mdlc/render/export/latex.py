"""Rules, rankings, derivations and tableaux as a LaTeX document."""

from collections.abc import Iterator, Sequence

from mdlc.evaluate.derive import Derivation, Step, derive
from mdlc.evaluate.tableau import Tableau, build_tableau
from mdlc.model.bundle import VARIABLES, Bundle, Item, Mark, Maybe, OneOf, Pattern, Spec, Star, Tag
from mdlc.model.constraint import Constraint, Faith, Phonotactic, Ranking
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Input, join_input
from mdlc.model.rule import Direction, Position, Rule, Rules, Side
from mdlc.model.table import Table
from mdlc.render.export.tex import build_font_preamble, escape_latex

COLUMNS = 6
"""What fits across a page: outputs of one form, derivations in a table, level headings."""

_GREEK = ("alpha", "beta", "gamma", "delta", "varepsilon", "zeta", "eta", "theta")
_VARIABLES = str.maketrans({v: f"\\{name}" for v, name in zip(VARIABLES, _GREEK, strict=True)})
_NOTHING = r"$\emptyset$"

_MACROS = r"""\usepackage[margin=2cm]{geometry}
\usepackage{graphicx}
\usepackage[table]{xcolor}
\renewcommand\arraystretch{1.3}
\newcommand\stacked[1]{{\def\arraystretch{1}\begin{tabular}{@{}l@{}}#1\end{tabular}}}
\newcommand\features[1]{$\left[\stacked{#1}\right]$}
\newcommand\oneof[1]{$\left\{\stacked{#1}\right\}$}
\newcommand\site{\rule[-.3ex]{1.5em}{.4pt}}
\newcommand\winner{$\rightarrow$}
\newcommand\shaded{\cellcolor{black!15}}
\newcommand\fitted[1]{\par\bigskip\noindent
  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}\par}"""


def format_latex_document(grammar: Grammar, underlying: Sequence[Input]) -> str:
    parts = format_phonology_parts(grammar) + format_derivation_parts(grammar, underlying)
    return wrap_document(parts)


def format_phonology_parts(grammar: Grammar) -> list[str]:
    phonology = grammar.phonology
    if isinstance(phonology, Ranking):
        ranking = " $\\gg$\n".join(
            rf"\mbox{{{_format_constraint(c)}}}" for c in phonology.constraints
        )
        parts = [r"\section*{Ranking}", rf"{{\raggedright {ranking or 'No constraints.'}\par}}"]
    else:
        rules = [
            rf"\fitted{{({n})\quad {_format_rule(rule)}}}" for n, rule in enumerate(phonology, 1)
        ]
        parts = [r"\section*{Rules}", *(rules or ["No rules."])]
    return parts + _describe_syllables(grammar.table)


def format_derivation_parts(grammar: Grammar, underlying: Sequence[Input]) -> list[str]:
    table, phonology = grammar.table, grammar.phonology
    if not underlying:
        return []
    if isinstance(phonology, Ranking):
        tableaux = [
            _format_tableau(build_tableau(grammar, join_input(each)), table) for each in underlying
        ]
        return [r"\section*{Tableaux}", *tableaux]
    derivations = [derive(grammar, each, COLUMNS) for each in underlying]
    return [r"\section*{Derivations}", *_format_derivations(derivations, phonology, table)]


def wrap_document(parts: Sequence[str], packages: Sequence[str] = ()) -> str:
    body = "\n\n".join(parts)
    preamble = [r"\documentclass{article}", *build_font_preamble(body), _MACROS]
    preamble += [rf"\usepackage{{{name}}}" for name in packages]
    return "\n".join([*preamble, r"\begin{document}", "", body, "", r"\end{document}", ""])


def _describe_syllables(table: Table) -> list[str]:
    if table.syllables is None:
        return []
    nucleus, onset = (
        _format_bundle(table.syllables.nucleus),
        _format_pattern(table.syllables.onset) or _NOTHING,
    )
    return [rf"\fitted{{Syllables: nucleus {nucleus}, onset {onset}}}"]


def _format_spec(spec: Spec) -> str:
    return f"${spec.sign.translate(_VARIABLES)}${escape_latex(spec.feature)}"


def _format_bundle(bundle: Bundle | None) -> str:
    if bundle is None:
        return _NOTHING
    if bundle.name is not None:
        return escape_latex(bundle.name)
    return r"\features{" + (r"\\".join(map(_format_spec, bundle.specs)) or "~") + "}"


def _format_item(item: Item) -> str:
    match item:
        case Mark():
            return escape_latex(item.value)
        case Tag(name):
            return _format_tags([name])
        case Star(bundle):
            return _format_bundle(bundle) + "$^*$"
        case Maybe(items):
            return f"({_format_pattern(items) or _NOTHING})"
        case OneOf(alternatives):
            return (
                r"\oneof{"
                + r"\\".join(_format_pattern(way) or _NOTHING for way in alternatives)
                + "}"
            )
    return _format_bundle(item)


def _format_pattern(pattern: Pattern) -> str:
    return " ".join(map(_format_item, pattern))


def _format_tags(tags: Sequence[str]) -> str:
    return rf"$\langle${escape_latex(', '.join(tags))}$\rangle$" if tags else ""


def _format_side(side: Side) -> str:
    if not isinstance(side, tuple):
        return _format_bundle(side)
    return " ".join(
        str(item.number) + (_format_bundle(Bundle(item.bundle.specs)) if item.bundle.specs else "")
        if isinstance(item, Position)
        else _format_item(item)
        for item in side
    )


def _format_rule(rule: Rule) -> str:
    words = [] if rule.name is None else [escape_latex(rule.name) + r":\quad"]
    words += [_format_side(rule.focus), r"$\rightarrow$", _format_side(rule.change)]
    if rule.left or rule.right:
        words += ["/", _format_pattern(rule.left), r"\site{}", _format_pattern(rule.right)]
    for left, right in rule.unless:
        words += [r"\quad unless", _format_pattern(left), r"\site{}", _format_pattern(right)]
    if rule.required_tag is not None:
        words += [r"\quad in", _format_tags([rule.required_tag])]
    notes = ["optional"] * rule.optional
    notes += [rule.direction.value] * (rule.direction is not Direction.SIMULTANEOUS)
    words += [rf"\quad ({', '.join(notes)})"] * bool(notes)
    return " ".join(filter(None, words))


def _format_constraint(constraint: Constraint) -> str:
    if isinstance(constraint, Faith):
        return r"\textsc{Faith}"
    if isinstance(constraint, Phonotactic):
        return "{*}" + _format_pattern(constraint.pattern)
    arguments = [
        escape_latex(a) if isinstance(a, str) else _format_bundle(a) for a in constraint.arguments
    ]
    name = rf"\textsc{{{escape_latex(constraint.schema.name)}}}"
    return f"{name}({', '.join(arguments)})" if arguments and not constraint.is_bare else name


def _format_form(form: Form, table: Table) -> str:
    return escape_latex(table.spell(form)) or _NOTHING


def _format_row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _format_tabular(columns: str, lines: Sequence[str]) -> str:
    return "\n".join([rf"\fitted{{\begin{{tabular}}{{{columns}}}", *lines, r"\end{tabular}}"])


def _format_derivations(derivations: list[Derivation], rules: Rules, table: Table) -> Iterator[str]:
    def format_cell(step: Step) -> str:
        return (
            _format_form(step.form, table)
            if step.applied
            else "(skipped)"
            if step.skipped
            else "---"
        )

    titles = [f"({n}) {escape_latex(rule.name or '')}" for n, rule in enumerate(rules, 1)]
    columns = [
        [
            "/"
            + "+".join(_format_form(f, table) + _format_tags(t) for f, t in derivation.morphemes)
            + "/",
            *map(format_cell, column.steps),
            f"{{[}}{_format_form(column.surface, table)}{{]}}",
        ]
        for derivation in derivations
        for column in derivation.columns
    ]
    for start in range(0, len(columns), COLUMNS):
        shown = [["Underlying", *titles, "Surface"], *columns[start : start + COLUMNS]]
        top, *steps, bottom = map(_format_row, zip(*shown, strict=True))
        yield _format_tabular("l" * len(shown), [top, r"\hline", *steps, r"\hline", bottom])
    for derivation in derivations:
        yield from _describe_omitted(
            derivation.underlying, len(derivation.columns), derivation.count, table
        )


def _describe_omitted(underlying: Form, shown: int, outputs: int, table: Table) -> list[str]:
    note = (
        rf"\medskip\noindent /{_format_form(underlying, table)}/: {shown} of {outputs:,} outputs."
    )
    return [note] * (shown < outputs)


def _format_tableau(drawn: Tableau, table: Table) -> str:
    names = list(map(_format_constraint, drawn.constraints))
    if len(names) > COLUMNS:
        names = [rf"\rotatebox{{90}}{{{name}~}}" for name in names]
    heads = ["", f"/{_format_form(drawn.underlying, table)}/", *names]
    lines = [r"\hline", _format_row(heads), r"\hline\hline"]
    for candidate in drawn.candidates:
        cells = [
            (r"\shaded " if column >= candidate.shaded_from else "") + marks
            for column, marks in enumerate(candidate.cells)
        ]
        marker = r"\winner" if candidate.winner else ""
        lines += [_format_row([marker, _format_form(candidate.surface, table), *cells]), r"\hline"]
    winners = sum(candidate.winner for candidate in drawn.candidates)
    tabular = _format_tabular("|rl||" + "c|" * len(drawn.constraints), lines)
    return "\n".join([tabular, *_describe_omitted(drawn.underlying, winners, drawn.tie, table)])
