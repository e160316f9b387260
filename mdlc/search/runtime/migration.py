"""Migration of the state in a checkpoint of format 1."""

from contextlib import suppress
from dataclasses import replace

from mdlc.evaluate.score import score
from mdlc.model.diagnostic import MdlError
from mdlc.model.grammar import Grammar
from mdlc.search.problem import Problem, Scored
from mdlc.search.runtime.scheduler import Run


def migrate_format_1(run: Run, problem: Problem) -> Run:
    """Rescore the grammars of `run`, because its adaptive totals are those of an earlier code.

    The baselines keep their islands. The guided search of format 1 had another state, so it
    restarts from the shortest grammar.
    """
    start, islands = problem.start, run.islands or ()

    def rescore_grammar(grammar: Grammar) -> Scored:
        return Scored(grammar, score(grammar, problem.corpus))

    if start.search.strategy != "guided" or run.is_finished:
        rescored = (replace(i, best=i.best and rescore_grammar(i.best.grammar)) for i in islands)
        return Run(tuple(rescored), rescore_grammar(run.earlier_best.grammar), run.earlier_steps)

    grammars = [start, run.earlier_best.grammar, *(i.best.grammar for i in islands if i.best)]
    # An island's working grammars need not respect `fixed`, or be of the start's kind.
    for grammar in () if start.search.fixed else (g for i in islands for g in i.grammars):
        if _get_kind(grammar) == _get_kind(start):
            grammars.append(grammar)
    candidates = []
    for grammar in dict.fromkeys(grammars):
        with suppress(MdlError):
            candidates.append(rescore_grammar(grammar))
    best = min(candidates, key=lambda scored: scored.score.total)
    return Run(None, best, run.steps, restart=best.grammar)


def _get_kind(grammar: Grammar) -> tuple[object, ...]:
    return type(grammar.lexicon), type(grammar.phonology), grammar.table, grammar.metric
