"""The guided search as a `Strategy`: each island runs one plan of the schedule."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice
from math import inf

from mdlc.automata.garbage_collection import pause_garbage_collection
from mdlc.evaluate.listing import find_underivable
from mdlc.evaluate.score import score
from mdlc.model.constraint import Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.grammar import Grammar
from mdlc.search.guided import schedule
from mdlc.search.guided.constraints.ranking_phonology import RankingPhonology
from mdlc.search.guided.context import DeadlineError, SearchContext
from mdlc.search.guided.conversion import build_flat_hmm, convert_to_grammar, convert_to_hmm
from mdlc.search.guided.hill_climbing import HillClimber
from mdlc.search.guided.hypothesis import EPSILON, Hypothesis, keep_shorter
from mdlc.search.guided.lexicon.fitting import fit_grammar, parse_corpus
from mdlc.search.guided.lexicon.strays import offer_strays
from mdlc.search.guided.phonology import PhonologySearch
from mdlc.search.guided.rounds import (
    Progress,
    build_island,
    list_openings,
    may_lead,
    mix_seed,
    should_end_plan,
    start_next_round,
)
from mdlc.search.guided.rule_phonology import RulePhonology
from mdlc.search.guided.schedule import Stage
from mdlc.search.guided.tuning import WORK_PER_SECOND, get_time_factor
from mdlc.search.problem import Island, Problem, Scored


class GuidedStrategy:
    def __init__(self) -> None:
        self._cached: tuple[Problem, PhonologySearch] | None = None
        self._last: Hypothesis | None = None
        """The hypothesis of the last step, from which the next step usually continues."""

    def __reduce__(self) -> tuple[type[GuidedStrategy], tuple[()]]:
        # Each worker builds its own cache.
        return GuidedStrategy, ()

    def _build_context(self, problem: Problem, stage: Stage, deadline: float) -> SearchContext:
        if self._cached is None or self._cached[0] is not problem:
            self._last = None
            is_ranking = isinstance(problem.start.phonology, Ranking)
            self._cached = problem, (RankingPhonology if is_ranking else RulePhonology)(problem)
        metric, words = stage.get_metric(problem.start.metric), problem.corpus.words
        if stage.data_weight:
            problem = replace(problem, corpus=Corpus(words, (1,) * len(words)))
        return SearchContext(problem, self._cached[1], metric, deadline)

    def _parse_grammar(self, context: SearchContext, grammar: Grammar) -> Hypothesis | None:
        """This counts no work, so a result does not depend on which worker ran the last step."""
        last, grammar = self._last, replace(grammar, metric=context.metric)
        if not (last and last.grammar == grammar and last.corpus == context.corpus):
            last = self._last = None
            last = parse_corpus(context, convert_to_hmm(grammar), grammar.phonology)
            context.work = 0
        return last

    def start(self, problem: Problem) -> list[Island]:
        start, context = problem.start, self._build_context(problem, Stage(()), inf)
        authored = replace(start, lexicon=convert_to_hmm(start))
        flat = replace(
            start,
            lexicon=build_flat_hmm(problem.corpus.words),
            phonology=context.phonology_search.identity,
        )
        origins = []
        if context.freedom.lexicon:
            origin = flat if context.freedom.members and not context.fixed_morphemes else authored
            openings = list_openings(context)
            plans = islice(cycle(openings), start.search.islands or len(openings))
            origins += [(plan, origin) for plan in plans]
        if authored.phonology != flat.phonology or convert_to_hmm(start).states[1:] or not origins:
            origins.append((schedule.EXPLANATION, authored))
            if with_strays := _add_strays(context):
                origins.append((schedule.EXPLANATION, with_strays))
        return [
            build_island((grammar, grammar), HillClimber(plan, mix_seed(start, index)), Progress())
            for index, (plan, grammar) in enumerate(origins)
        ]

    @pause_garbage_collection()
    def advance(self, problem: Problem, island: Island, steps: int | None, until: float) -> Island:
        climber = HillClimber(**island.notes["climber"])
        climber.failures = dict(climber.failures)
        progress = Progress(**island.notes["progress"])
        (grammar, shortest, *partners), initial_steps = island.grammars, climber.step_count
        slice_end = progress.work + WORK_PER_SECOND + 40 * sum(map(len, problem.corpus.words))
        reported: Hypothesis | None = None
        with suppress(DeadlineError):
            while (stage := climber.stage) and progress.work < slice_end:
                if climber.step_count - initial_steps == steps:
                    break
                context = self._build_context(problem, stage, until)
                context.partner = partners[0] if partners else None
                if (current := self._parse_grammar(context, grammar)) is None:
                    climber.end_plan()
                    break
                for hypothesis in (current, current := climber.take_step(context, current)):
                    is_shorter = hypothesis.cost < progress.shortest_cost - EPSILON
                    if stage.data_weight or is_shorter:
                        reported = _get_reported(reported, hypothesis)
                    if (
                        is_shorter
                        and not stage.data_weight
                        and may_lead(climber, shortest, hypothesis)
                    ):
                        shortest, progress.shortest_cost = hypothesis.grammar, hypothesis.cost
                        progress.time_factor = get_time_factor(
                            len(problem.corpus.words), len(hypothesis.hmm.states)
                        )
                self._last = current
                grammar = replace(current.grammar, metric=problem.start.metric)
                progress.work, partners = progress.work + context.work, []
                if not stage.data_weight and should_end_plan(problem, climber, progress, current):
                    climber.end_plan()
        return replace(
            build_island((grammar, shortest, *partners), climber, progress),
            best=_score_best(problem, island.best, reported),
            steps=island.steps + climber.step_count - initial_steps,
        )

    def regroup(self, problem: Problem, islands: Sequence[Island]) -> list[Island]:
        return start_next_round(problem, islands)


def _add_strays(context: SearchContext) -> Grammar | None:
    """Return the authored lexicon, with allomorphs that derive the corpus without a phonology."""
    start, identity = context.start, context.phonology_search.identity
    hmm = convert_to_hmm(start)
    if not context.freedom.order or not (context.fixed_morphemes or hmm.states[1:]):
        return None
    missing = find_underivable(replace(start, phonology=identity), context.corpus.words)
    fitted = (
        fit_grammar(context, offer_strays(hmm, missing), identity, None)[0] if missing else None
    )
    return fitted.grammar if fitted else None


def _get_reported(earlier: Hypothesis | None, later: Hypothesis) -> Hypothesis:
    """Return the shorter of two hypotheses, or `later` if their metrics differ."""
    is_comparable = earlier and earlier.grammar.metric == later.grammar.metric
    return keep_shorter(earlier, later) if earlier and is_comparable else later


def _score_best(
    problem: Problem, best: Scored | None, hypothesis: Hypothesis | None
) -> Scored | None:
    """Score `hypothesis` under the grammar's own metric, and return it if it beats `best`."""
    if hypothesis and (grammar := convert_to_grammar(hypothesis, problem.start)):
        found = score(grammar, problem.corpus)
        if found.total < (best.score.total if best else inf):
            return Scored(grammar, found)
    return best
