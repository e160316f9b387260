"""Rules and rankings behind one protocol."""

from mdlc.evaluate.runners.protocol import PhonologyRunner
from mdlc.evaluate.runners.rules import RuleRunner
from mdlc.model.choices import Choices
from mdlc.model.constraint import Ranking
from mdlc.model.grammar import Grammar

# A grammar with rules does not load the kernels of rankings.
lazy from mdlc.evaluate.runners.ranking import RankingRunner


def create_runner(grammar: Grammar, choices: Choices) -> PhonologyRunner:
    if isinstance(grammar.phonology, Ranking):
        return RankingRunner(grammar, choices)
    return RuleRunner(grammar, choices)
