"""Running one plan of the schedule, move by move, from a state that can be stored as JSON."""

from dataclasses import dataclass, field
from math import inf

import numpy as np

from mdlc.search.guided import schedule
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.hypothesis import EPSILON, Hypothesis
from mdlc.search.guided.lexicon.fitting import parse_corpus
from mdlc.search.guided.schedule import Mode, Stage
from mdlc.search.guided.tuning import TUNING, WORK_PER_SECOND


@dataclass
class HillClimber:
    plan: str
    seed: int
    stage_index: int = 0
    move_index: int = 0
    failure_count: int = 0
    """The consecutive moves of this stage that have saved too little."""
    step_count: int = 0
    stage_work: int = 0
    failures: dict[str, list[float]] = field(default_factory=dict)
    """By move, the cost of the last hypothesis on which it failed, and the bits that it saved."""

    @property
    def stage(self) -> Stage | None:
        """None once the plan has ended."""
        stages = schedule.PLANS[self.plan]
        return stages[self.stage_index] if self.stage_index < len(stages) else None

    def end_plan(self) -> None:
        self.stage_index = len(schedule.PLANS[self.plan])

    def take_step(self, context: SearchContext, current: Hypothesis) -> Hypothesis:
        """Try the next move on `current`, and return the hypothesis to continue from."""
        stage, initial_work = self.stage, context.work
        assert stage
        context.random = np.random.default_rng([self.seed, self.step_count])
        accepted = self._try_move(context, current, stage)
        self.step_count += 1
        self.stage_work += context.work - initial_work
        gain = current.cost - accepted.cost if accepted else 0
        if stage.mode is Mode.REPEAT and gain > TUNING.min_gain_share * current.cost:
            self.failure_count = 0
        else:
            self.failure_count += 1
            self.move_index = (self.move_index + 1) % len(stage.moves)
        is_over_budget = self.stage_work > TUNING.max_stage_seconds * WORK_PER_SECOND
        if self.failure_count == len(stage.moves) or is_over_budget:
            self.stage_index += 1
            self.move_index = self.failure_count = self.stage_work = 0
        return accepted or current

    def _try_move(
        self, context: SearchContext, current: Hypothesis, stage: Stage
    ) -> Hypothesis | None:
        move = stage.moves[self.move_index]
        if not context.freedom.lexicon and move not in schedule.PHONOLOGY_MOVES:
            return None
        min_gain = -inf if stage.mode is Mode.FORCE else stage.min_gain * current.cost + EPSILON
        failed_cost, gain = self.failures.get(move.__name__, (-1, 0))
        # The first move of a plan is tried again, since it has a new seed.
        has_failed = abs(failed_cost - current.cost) < EPSILON and gain <= max(min_gain, 0)
        if has_failed and self.step_count:
            return None
        rival = move(context, current)
        if rival and rival.grammar == current.grammar:
            rival = None
        if rival and current.cost - rival.cost > min_gain and not rival.is_parsed:
            rival = parse_corpus(context, rival.hmm, rival.grammar.phonology)
        gain = current.cost - rival.cost if rival else 0
        if rival and gain > min_gain:
            if move in schedule.RULE_SEARCH_MOVES:
                self.failures[schedule.explain_alternations.__name__] = [rival.cost, 0]
            return rival
        self.failures[move.__name__] = [current.cost, gain]
        return None
