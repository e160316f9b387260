import json
import threading
from itertools import count, pairwise

import pytest

from mdlc.evaluate.score import score
from mdlc.search.baselines.anneal import Anneal
from mdlc.search.learn import learn
from mdlc.search.runtime import local
from mdlc.search.runtime.scheduler import Slice
from tests.search.small import DEVOICING, LEXICON, load_case

STRATEGIES = ["guided", "anneal", "genetic"]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_result_is_never_longer_than_the_start_and_has_its_true_score(strategy):
    grammar, corpus = load_case(LEXICON, DEVOICING, strategy=strategy, steps=300)
    learned = learn(grammar, corpus)
    assert learned.score == score(learned.grammar, corpus)
    assert learned.score.total <= score(grammar, corpus).total
    assert (learned.grammar.metric, learned.grammar.search) == (grammar.metric, grammar.search)


@pytest.mark.parametrize("strategy", ["anneal", "genetic"])
@pytest.mark.parametrize("steps", [0, 2, 101])
def test_islands_share_the_budget_to_the_last_step(strategy, steps):
    learned = learn(*load_case(strategy=strategy, islands=3, population=10, steps=steps))
    assert (learned.steps, learned.finished) == (steps, False)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_one_seed_and_budget_give_one_grammar_on_one_job_and_on_two(strategy, monkeypatch):
    options = {"strategy": strategy, "steps": 900, "islands": 3, "population": 4, "temperature": 3}
    options |= {"steps": 40} if strategy == "guided" else {}
    serial = learn(*load_case(DEVOICING, jobs=1, **options))
    # Otherwise so small a search would end before a child process takes part.
    monkeypatch.setattr(local, "PROCESS_DELAY", 0)
    consume, receive = local.LocalWorkers._consume_slices, local.WorkerProcess.call
    child_has_worked = threading.Event()

    def call_child(process, argument):
        if isinstance(argument, Slice):
            child_has_worked.set()
        return receive(process, argument)

    def consume_after_child(workers, process):
        if process is None:
            workers.poll(2)
            child_has_worked.wait(120)
        consume(workers, process)

    monkeypatch.setattr(local.WorkerProcess, "call", call_child)
    monkeypatch.setattr(local.LocalWorkers, "_consume_slices", consume_after_child)
    parallel = learn(*load_case(DEVOICING, jobs=2, **options))
    assert child_has_worked.is_set()
    assert serial.score.total < serial.start.score.total
    assert (serial.grammar.lexicon, serial.grammar.phonology, serial.steps) == (
        parallel.grammar.lexicon,
        parallel.grammar.phonology,
        parallel.steps,
    )


@pytest.mark.parametrize("time", [0, 0.4])
def test_the_time_limit_ends_a_schedule_that_would_take_days(time):
    learned = learn(*load_case(strategy="anneal", cooling=1 - 1e-12, time=time))
    assert not learned.finished and not learned.interrupted


def test_the_deadline_abandons_a_slice_that_ignores_it(monkeypatch):
    monkeypatch.setattr(Anneal, "advance", lambda *_: any(False for _ in count()))
    learned = learn(*load_case(strategy="anneal", time=0.3))
    assert (learned.steps, learned.finished) == (0, False)


def test_with_everything_fixed_the_start_is_the_result():
    grammar, corpus = load_case(LEXICON, DEVOICING, fixed=frozenset({"lexicon", "rules"}))
    learned = learn(grammar, corpus)
    assert (learned.grammar, learned.steps, learned.finished) == (grammar, 0, True)


@pytest.mark.parametrize(
    ("phonology", "fixed", "warned"),
    [
        (DEVOICING, {"ranking"}, True),
        (DEVOICING, {"ranking", "rules"}, False),
        ("constraints { Faith }", {"rules"}, True),
        ("constraints { Faith }", {"constraints"}, False),
    ],
)
def test_fixing_a_part_that_the_grammar_lacks_gives_a_warning(phonology, fixed, warned):
    notes = learn(*load_case(phonology, fixed=frozenset(fixed), strategy="anneal", steps=0)).notes
    assert any("keeps nothing" in note for note in notes) == warned


def test_an_interrupted_search_returns_the_best_that_it_reported():
    snapshots = []

    def interrupt_on_improvement(snapshot):
        snapshots.append(snapshot)
        if snapshot.score.total < snapshots[0].score.total:
            raise KeyboardInterrupt

    learned = learn(
        *load_case(strategy="genetic", population=10), progress=interrupt_on_improvement
    )
    assert learned.interrupted and not learned.finished
    assert (learned.grammar, learned.steps) == (snapshots[-1].grammar, snapshots[-1].steps)


def test_the_history_decreases_from_the_start_to_the_result(tmp_path):
    path = tmp_path / "history.jsonl"
    learned = learn(*load_case(strategy="genetic", population=10, steps=2500), history=path)
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    assert set(lines[0]) == {"seconds", "steps", "total", "lexicon", "phonology", "data"}
    assert (lines[0]["steps"], lines[0]["total"]) == (0, learned.start.score.total)
    assert (lines[-1]["steps"], lines[-1]["total"]) == (2500, learned.score.total)
    assert all(a["total"] >= b["total"] and a["steps"] <= b["steps"] for a, b in pairwise(lines))
