from tests.benchmarks.papers import EXAMPLES, run_simulation


def test_annealing_reaches_the_total_of_the_optionality_simulation_and_stops_there():
    result = run_simulation(EXAMPLES / "optionality", seed=0, temperature=30)
    assert result.failures == []
    assert result.steps < 100_000


def test_a_run_that_ends_above_the_target_is_a_failure():
    result = run_simulation(EXAMPLES / "abnese", seed=0, steps=1)
    assert result.failures == ["total is +594.0 bits"]
