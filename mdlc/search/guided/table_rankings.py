"""Learning a ranking for a paradigm table.

The search for rules finds the underlying forms. Each analysis that improves on the earlier ones
then gives its inputs and outputs to the search for a ranking.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from mdlc.evaluate.optimal import get_ranking
from mdlc.evaluate.paradigms import analyse_table, build_paradigm_grammar, get_paradigms
from mdlc.evaluate.score import score
from mdlc.evaluate.surfaces import count_sites
from mdlc.evaluate.tie import InfiniteTieError
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import join_input
from mdlc.search.guided.constraints.ranking_search import RankingSearch
from mdlc.search.guided.paradigms import ParadigmStrategy
from mdlc.search.problem import Island, Problem, Scored


class TableRankingStrategy:
    """Islands are those of `ParadigmStrategy`, but `best` holds a ranking.

    The note `ranked_total` is the total of the best rule analysis of the earlier rounds.
    """

    def start(self, problem: Problem) -> list[Island]:
        return ParadigmStrategy().start(_build_rule_problem(problem))

    def advance(self, problem: Problem, island: Island, steps: int | None, until: float) -> Island:
        inner = ParadigmStrategy().advance(
            _build_rule_problem(problem), _restore_best(problem, island), steps, until
        )
        found = [island.best]
        if inner.best and inner.best.score.total < island.notes.get("ranked_total", inf):
            found.append(_find_ranking(problem, inner.best.grammar, until))
        best = min(filter(None, found), key=lambda scored: scored.score.total, default=None)
        return replace(inner, best=best)

    def regroup(self, problem: Problem, islands: Sequence[Island]) -> list[Island]:
        inner = [_restore_best(problem, island) for island in islands]
        totals = [island.best.score.total for island in inner if island.best]
        total = min([*totals, islands[0].notes.get("ranked_total", inf)])
        return [
            replace(island, best=None, notes={**island.notes, "ranked_total": total})
            for island in ParadigmStrategy().regroup(_build_rule_problem(problem), inner)
        ]


def _build_rule_problem(problem: Problem) -> Problem:
    search = replace(problem.start.search, fixed=problem.start.search.fixed - {"rules"})
    return replace(problem, start=replace(problem.start, phonology=(), search=search))


def _restore_best(problem: Problem, island: Island) -> Island:
    scored = (Scored(grammar, score(grammar, problem.corpus)) for grammar in island.grammars)
    return replace(island, best=min(scored, key=lambda each: each.score.total, default=None))


def _find_ranking(problem: Problem, with_rules: Grammar, deadline: float) -> Scored | None:
    """Return the best ranking found for the lexicon of `with_rules`.

    No ranking may mimic an opaque rule. If none derives every form, each rule in turn has its forms
    left out, to become exceptions.
    """
    start, corpus = problem.start, problem.corpus
    analysis = analyse_table(with_rules, corpus)
    regular = [
        (form.morphemes, entry.word)
        for form, entry in zip(analysis.forms, get_paradigms(corpus).forms, strict=True)
        if not form.is_exception
    ]
    site_counts = count_sites(with_rules, [morphemes for morphemes, _ in regular]).tolist()
    search, results = RankingSearch(start, corpus), list[Scored]()
    for omitted in [[0] * len(regular), *site_counts]:
        mappings: dict[Form, list[int]] = defaultdict(list)
        doubtful = set()
        for (morphemes, word), is_omitted in zip(regular, omitted, strict=True):
            if not is_omitted and word not in mappings[underlying := join_input(morphemes)]:
                mappings[underlying].append(word)
                if underlying.replace(BOUNDARY, "") != corpus.words[word]:
                    doubtful.add(underlying)
        ranking = search.find_ranking(get_ranking(start), mappings, doubtful, inf, deadline)
        try:
            grammar = build_paradigm_grammar(
                start, corpus, analysis.lexicon, ranking or start.phonology
            )
        except InfiniteTieError:
            continue
        results.append(Scored(grammar, score(grammar, corpus)))
        if results[-1].score.data <= analysis.score.data:
            break
    return min(results, key=lambda scored: scored.score.total, default=None)
