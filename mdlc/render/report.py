"""The content of the report page. The templates in `page/` lay it out."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from math import isinf
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mdlc.encoding.length import count_lexicon_bits
from mdlc.encoding.paradigms import count_word_bits
from mdlc.evaluate.paradigm_parse import FormParse
from mdlc.evaluate.parse import Columns
from mdlc.evaluate.usage import Usage
from mdlc.evaluate.word_listing import score_word_listing
from mdlc.language.printing.printer import print_grammar
from mdlc.model.constraint import Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import FINAL, Hmm
from mdlc.model.score import Score
from mdlc.render import curve, drawing
from mdlc.render.analysis import AnalysedCorpus
from mdlc.render.document import Grid
from mdlc.render.grammar import format_metric, list_members, list_sections, spell_form
from mdlc.render.html import STYLES, render_html
from mdlc.render.learning import format_example_cells
from mdlc.render.paradigms import build_form_grid
from mdlc.render.report_rows import serialize_rows
from mdlc.render.score import build_parses_grid, build_underivable_document, compute_weighted_parts
from mdlc.render.writeup import (
    build_illustrations_document,
    build_orderings_document,
    describe_rule_effect,
    list_rule_exceptions,
)
from mdlc.text.numbers import format_bits, format_count

MAX_ARROWS_TO_END = 4
MAX_STATIC_ROWS = 2000
"""Analyses that a browser shows if it runs no scripts."""


class Listed(NamedTuple):
    """A state, or a list of a word list."""

    name: str
    successors: list[str]
    morphemes: list[tuple[str, int]]
    """With how often the words use each, the commonest first."""


def render_report_page(
    title: str,
    grammar: Grammar,
    corpus: Corpus,
    analysed: AnalysedCorpus,
    nearest: Mapping[str, str],
    history: Sequence[tuple[float, Score]],
) -> str:
    table, metric = grammar.table, grammar.metric
    score, writeup, parses, usage = analysed
    solution = writeup.solution
    lists = _build_lists(grammar, usage) if usage else []
    vertices = _build_vertices(grammar, lists, usage) if usage else []
    features = [
        (s, *row.replace("-", "−")) for s, row in zip(table.segments, table.rows, strict=True)
    ]
    return (
        _create_environment()
        .get_template("report.html")
        .render(
            title=title,
            grammar=grammar,
            corpus=corpus,
            score=score,
            ranked=isinstance(grammar.phonology, Ranking),
            metric=format_metric(metric),
            parts=compute_weighted_parts(score, metric),
            costs=list(_list_costs(grammar, score, is_table=usage is None)),
            listing=_compute_listing_total(grammar, corpus),
            underivable=build_underivable_document(score.underivable, nearest),
            members=list_members(grammar),
            writeup=writeup,
            explanations=solution.explanations,
            exceptions=[list_rule_exceptions(grammar, each) for each in solution.explanations],
            orderings=build_orderings_document(grammar, solution.orderings),
            illustrations=build_illustrations_document(grammar, solution.illustrations),
            lists=lists,
            picture=drawing.draw_graph(drawing.prune_arrows(vertices)) if vertices else None,
            arrows=sum(len(vertex.successors) for vertex in vertices),
            chart=curve.draw_learning_curve(history, metric) if history else None,
            rows=serialize_rows(corpus, parses, solution.changed),
            static_rows=[_build_static_grid(parses)],
            features=[Grid(("", *table.features), features)],
            source=print_grammar(grammar),
        )
    )


@cache
def _create_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("mdlc.render", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters.update(
        number=format_bits,
        counted=format_count,
        worth=describe_rule_effect,
        cells=format_example_cells,
    )
    environment.filters["html"] = lambda document: Markup(render_html(document))
    environment.tests["finite"] = lambda bits: not isinf(bits)
    environment.globals.update(styles=Markup(STYLES), curve=curve, drawing=drawing)
    return environment


def _list_costs(grammar: Grammar, score: Score, is_table: bool) -> Iterator[tuple[str, str, float]]:
    """Part, item and weighted bits; they add up to the total."""
    metric = grammar.metric
    if is_table:
        yield "lexicon", "stems and affixes", metric.lexicon * score.lexicon
    elif states := [s for s in list_sections(grammar) if s.bits is not None]:
        yield from (("lexicon", s.name, metric.lexicon * (s.bits or 0)) for s in states)
    else:
        yield (
            "lexicon",
            "all",
            metric.lexicon * count_lexicon_bits(grammar.lexicon, grammar.table, metric),
        )
    members = list_members(grammar)
    yield from (("phonology", member.text, metric.phonology * member.bits) for member in members)
    closing = score.phonology - sum(member.bits for member in members)
    yield "phonology", "the closing symbol", metric.phonology * closing
    data = "exceptions and ties" if is_table else "the choices that derive each token"
    yield "data", data, metric.data * score.data


def _compute_listing_total(grammar: Grammar, corpus: Corpus) -> float:
    """The length of the analysis that lists every word, in the same kind of lexicon."""
    if corpus.paradigms is not None:
        lengths = (len(corpus.words[form.word]) for form in corpus.paradigms.forms)
        return grammar.metric.lexicon * sum(count_word_bits(n, grammar.table) for n in lengths)
    return score_word_listing(grammar, corpus).total


def _build_lists(grammar: Grammar, usage: Usage) -> list[Listed]:
    sections = list_sections(grammar)[isinstance(grammar.lexicon, Hmm) :]
    return [
        Listed(
            name, successors, [(spell_form(grammar.table, m), n) for m, n in counts.most_common()]
        )
        for (name, _, successors, _), counts in zip(sections, usage.morphemes, strict=False)
    ]


def _build_vertices(grammar: Grammar, lists: list[Listed], usage: Usage) -> list[drawing.Vertex]:
    """Where many states lead to `end`, they get double borders in place of so many arrows."""
    end = len(lists) + 1
    if isinstance(lexicon := grammar.lexicon, Hmm):
        leaving = [lexicon.initial, *(state.successors for state in lexicon.states)]
        arrows = [
            {end if s == FINAL else s + 1: n for s, n in zip(successors, counts, strict=True)}
            for successors, counts in zip(leaving, usage.transitions, strict=True)
        ]
    else:
        arrows = [{1: 0}, dict.fromkeys(range(2, end + 1), 0), *[{end: 0}] * (end - 2)]
    if not lists or len(lists) > drawing.MAX_STATES:
        return []
    texts = [("start", []), *((each.name, [m for m, _ in each.morphemes]) for each in lists)]
    vertices = [drawing.Vertex(*text, own) for text, own in zip(texts, arrows, strict=True)]
    if sum(end in own for own in arrows) <= MAX_ARROWS_TO_END:
        return [*vertices, drawing.Vertex("end", [], {})]
    return [
        drawing.Vertex(title, items, {s: n for s, n in own.items() if s != end}, end in own)
        for title, items, own, _ in vertices
    ]


def _build_static_grid(parses: Columns | list[FormParse]) -> Grid:
    if isinstance(parses, Columns):
        return build_parses_grid(Columns._make(column[:MAX_STATIC_ROWS] for column in parses))
    return build_form_grid(parses[:MAX_STATIC_ROWS])
