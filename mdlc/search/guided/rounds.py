"""The order of the guided search's rounds: which plan continues from which grammar."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import cycle, islice

from mdlc.model.grammar import Grammar
from mdlc.search.guided import schedule
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.conversion import convert_to_hmm
from mdlc.search.guided.hill_climbing import HillClimber
from mdlc.search.guided.hypothesis import EPSILON, Hypothesis
from mdlc.search.guided.lexicon.slots import count_stems
from mdlc.search.guided.tuning import (
    TUNING,
    WORK_PER_SECOND,
    get_time_factor,
    is_dense_corpus,
    is_large_lexicon,
)
from mdlc.search.problem import Island, Problem, get_freedom

_NO_COST = 1e300
"""The cost before any hypothesis derives the corpus; JSON has no infinity."""


@dataclass
class Progress:
    """An island's notes beside its climber. Its grammars are the current one and the shortest.

    A third is the partner for a crossover in its first step.
    """

    shortest_cost: float = _NO_COST
    initial_cost: float = _NO_COST
    """The shortest cost of the earlier rounds."""
    work: int = 0
    earlier_work: int = 0
    """The work on the critical path of the earlier rounds, if two cores ran them."""
    perturbation_count: int = 0
    """The perturbations started so far, those of this round included."""
    failure_count: int = 0
    """The perturbations that have ended since the last one that saved enough."""
    time_factor: float = 1
    """Multiplies the work budget; it follows the shortest grammar."""


def build_island(grammars: tuple[Grammar, ...], climber: HillClimber, progress: Progress) -> Island:
    notes = {"climber": asdict(climber), "progress": asdict(progress)}
    return Island(grammars, notes, done=climber.stage is None)


def list_openings(context: SearchContext) -> list[str]:
    """On a large corpus the segmenter runs twice, and the other openings seldom come near it."""
    openings, word_count = list(schedule.OPENINGS), len(context.corpus.words)
    if not context.can_segment or word_count <= TUNING.max_fitted_words:
        return openings
    limit = TUNING.max_paradigm_words if context.code.is_adaptive else TUNING.max_refitted_words
    return openings[:1] + openings[: 1 if word_count > limit else None]


def _get_work_budget(problem: Problem, progress: Progress, plan: str = "") -> float:
    """Return the work on the critical path after which an island of `plan` ends."""
    word_count = len(problem.corpus.words)
    overrun = min(TUNING.overrun_seconds_per_word * word_count, TUNING.max_seconds / 3)
    seconds = TUNING.max_seconds - overrun
    if word_count <= TUNING.max_dense_words:
        seconds = TUNING.base_seconds + TUNING.seconds_per_word * word_count
    share = 1 if plan in schedule.CLOSINGS else 1 - TUNING.closing_share
    budget = share * seconds * progress.time_factor * WORK_PER_SECOND
    is_explanation = plan in (schedule.EXPLANATION, schedule.COMPLETION)
    if is_explanation and word_count <= TUNING.max_dense_words:
        # The other islands of a round wait for the slowest, which is seldom the best.
        return min(budget, progress.earlier_work + TUNING.max_explanation_seconds * WORK_PER_SECOND)
    return budget


def _has_converged(problem: Problem, progress: Progress, rule_count: int, round_work: int) -> bool:
    """Every perturbation must fail once, or up to four times while the search has been short.

    A round on a large corpus gains only near its end, so it needs half the last `round_work`.
    """
    min_seconds = min(TUNING.min_seconds_per_word * len(problem.corpus.words), TUNING.min_seconds)
    min_seconds *= (1 + rule_count) / 2
    cycle_count = 4 if progress.earlier_work < min_seconds * WORK_PER_SECOND else 1
    has_stalled = progress.failure_count >= cycle_count * len(schedule.PERTURBATION_CYCLE)
    reserve = round_work // 2 if len(problem.corpus.words) >= TUNING.large_word_count else 0
    return has_stalled or progress.earlier_work + reserve > _get_work_budget(problem, progress)


def mix_seed(start: Grammar, index: int) -> int:
    return (start.search.seed * 1_000_003 + index) % (1 << 53)


def _is_plain(grammar: Grammar) -> bool:
    """Return whether `grammar` has too few states to hide its alternations in classes."""
    return len(convert_to_hmm(grammar).states) <= TUNING.max_plain_states


def may_lead(climber: HillClimber, leader: Grammar, hypothesis: Hypothesis) -> bool:
    """Return whether later rounds may continue from `hypothesis` instead of from `leader`."""
    keeps_plain = climber.plan in schedule.PERTURBATIONS and _is_plain(leader)
    return not keeps_plain or _is_plain(hypothesis.grammar)


def should_end_plan(
    problem: Problem, climber: HillClimber, progress: Progress, current: Hypothesis
) -> bool:
    has_returned = abs(current.cost - progress.initial_cost) < EPSILON
    budget = _get_work_budget(problem, progress, climber.plan)
    is_over_budget = progress.earlier_work + progress.work > budget
    return is_over_budget or (has_returned and climber.plan in schedule.CONDITIONAL_PLANS)


def _get_cost(island: Island) -> float:
    return float(island.notes["progress"]["shortest_cost"])


def _get_plan(island: Island) -> str:
    return str(island.notes["climber"]["plan"])


def _is_small(problem: Problem, leader: Island) -> bool:
    """Return whether a plain HMM can analyse the corpus, going by the stems of `leader`."""
    stem_count = count_stems(convert_to_hmm(leader.grammars[1]))
    word_count = len(problem.corpus.words)
    if word_count < TUNING.min_words_per_stem * stem_count:
        return word_count <= TUNING.max_tiny_words
    return is_dense_corpus(word_count, stem_count)


def _list_leading(ends: list[Island]) -> list[Island]:
    return [end for end in ends if _get_cost(end) <= TUNING.max_opening_ratio * _get_cost(ends[0])]


def start_next_round(problem: Problem, islands: Sequence[Island]) -> list[Island]:
    """Return the islands that follow the finished `islands`, or none to end the search."""
    by_cost = {round(_get_cost(island), 3): island for island in reversed(islands)}
    ends = [by_cost[cost] for cost in sorted(by_cost) if cost < _NO_COST]
    last_plan = _get_plan(islands[0])
    if last_plan in schedule.CLOSINGS or not ends:
        return []
    plain_ends = (end for end in _list_leading(ends) if _is_plain(end.grammars[1]))
    leader = next(plain_ends, ends[0]) if _is_small(problem, ends[0]) else ends[0]
    last = Progress(**leader.notes["progress"])
    is_improved = last.shortest_cost < (1 - TUNING.min_round_gain) * last.initial_cost
    word_count = len(problem.corpus.words)
    state_count = len(convert_to_hmm(leader.grammars[1]).states)
    works = [island.notes["progress"]["work"] for island in islands]
    progress = Progress(
        earlier_work=last.earlier_work + max(*works, sum(works) // 2),
        perturbation_count=last.perturbation_count,
        failure_count=0 if is_improved else last.failure_count + len(islands),
        time_factor=get_time_factor(word_count, state_count),
    )
    round_size = problem.start.search.islands or TUNING.round_size
    if last_plan in schedule.OPENINGS:
        max_work = int(TUNING.max_opening_seconds * WORK_PER_SECOND)
        progress.earlier_work = min(progress.earlier_work, max_work)
        plans = _plan_explanations(problem, ends, round_size)
    elif _has_converged(problem, progress, len(leader.grammars[1].rules), max(works)):
        is_large = word_count >= TUNING.large_word_count
        plans = [] if is_large else [(plan, leader) for plan in schedule.CLOSINGS]
    else:
        if last_plan == schedule.EXPLANATION and (partner := _find_partner(problem, leader, ends)):
            plans = [(schedule.ADOPTION, leader), (schedule.COMPLETION, partner)]
        else:
            progress.perturbation_count += round_size
            indices = last.perturbation_count, progress.perturbation_count
            perturbations = cycle(_get_perturbations(problem, leader))
            plans = [(plan, leader) for plan in islice(perturbations, *indices)]
        has_new_rules = is_improved and leader.grammars[1].rules
        is_revised = schedule.REVISION in (_get_plan(leader), *(plan for plan, _ in plans))
        if has_new_rules and not is_revised and _is_small(problem, leader):
            plans.insert(0, (schedule.REVISION, leader))
    has_crossover = last_plan in schedule.OPENINGS and word_count <= TUNING.max_refitted_words
    following = []
    for index, (plan, end) in enumerate(plans):
        progress.shortest_cost = progress.initial_cost = _get_cost(end)
        seed = mix_seed(problem.start, progress.earlier_work + index)
        climber = HillClimber(plan, seed, failures=end.notes["climber"]["failures"])
        grammars = [end.grammars[1]] * 2
        if plan == schedule.CLASS_FREE and has_crossover:
            others = [e for e in ends if e is not end and _get_plan(e) == "segmenter"]
            grammars += [other.grammars[1] for other in others[:1]]
        elif plan == schedule.ADOPTION:
            grammars.append(dict(plans)[schedule.COMPLETION].grammars[1])
        following.append(build_island(tuple(grammars), climber, progress))
    return following


def _get_perturbations(problem: Problem, leader: Island) -> tuple[str, ...]:
    word_count, grammar = len(problem.corpus.words), leader.grammars[1]
    has_classes = word_count >= TUNING.large_word_count and not _is_plain(grammar)
    if has_classes or is_large_lexicon(word_count, len(convert_to_hmm(grammar).states)):
        return schedule.CLASS_FREE_CYCLE
    return schedule.PERTURBATION_CYCLE if _is_small(problem, leader) else schedule.SPARSE_CYCLE


def _find_partner(problem: Problem, leader: Island, ends: list[Island]) -> Island | None:
    """Return the shortest of `ends` that has a rule which `leader` lacks."""
    known = set(leader.grammars[1].rules)
    others = (end for end in ends if not known.issuperset(end.grammars[1].rules))
    return next(others, None) if _is_small(problem, leader) else None


def _plan_explanations(
    problem: Problem, ends: list[Island], round_size: int
) -> list[tuple[str, Island]]:
    """Follow up the openings: every plain one on a small corpus, and the shortest otherwise."""
    is_small, is_plain = _is_small(problem, ends[0]), _is_plain(ends[0].grammars[1])
    has_classes = get_freedom(problem.start).lexicon and not (is_small and is_plain)
    if len(problem.corpus.words) > TUNING.max_dense_words and not is_small:
        # Classes hide every alternation of such a corpus, and two seeds find more rules than one.
        plan = schedule.CLASS_FREE if has_classes and not is_plain else schedule.EXPLANATION
        return [(plan, ends[0])] * round_size
    followed = _list_leading(ends)
    if is_small:
        followed = _list_leading([end for end in ends if _is_plain(end.grammars[1])] or ends)
    count = max(round_size - has_classes, len(followed) if is_small else 0)
    plans = [(schedule.EXPLANATION, end) for end in islice(cycle(followed), count)]
    return plans + [(schedule.CLASS_FREE, ends[0])] * has_classes
