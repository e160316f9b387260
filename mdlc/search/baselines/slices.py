"""What simulated annealing and the genetic algorithm both need for one slice of work."""

from mdlc.encoding.codes import get_code
from mdlc.model.constraint import Ranking
from mdlc.search.baselines.rule_evaluator import RuleEvaluator
from mdlc.search.baselines.scorer import BoundedScorer
from mdlc.search.problem import Problem
lazy from mdlc.search.baselines.ranking_evaluator import RankingEvaluator


def create_scorer(problem: Problem) -> BoundedScorer:
    is_ranking = isinstance(problem.start.phonology, Ranking)
    return BoundedScorer(problem, (RankingEvaluator if is_ranking else RuleEvaluator)(problem))


def count_slice_steps(problem: Problem, max_steps: int | None) -> int:
    """Return the steps that take about a second, estimated from `problem` alone."""
    steps = min(10_000, 2_000_000 // len(problem.corpus.words))
    steps = max(20, steps // (10 if get_code(problem.start.metric).is_adaptive else 1))
    return steps if max_steps is None else min(steps, max_steps)
