from pathlib import Path

from tests.benchmarks.rates import measure_rates

CATALAN = Path(__file__).parents[2] / "examples" / "catalan"


def test_statistics_count_steps_distinct_grammars_and_full_scores_separately():
    statistics = measure_rates(CATALAN, strategy="genetic", steps=600, islands=1, population=20)
    assert (
        0
        < statistics.fully_parsed_count
        < statistics.parsed_count
        < statistics.learned.steps
        == 600
    )
    assert 300 < len(statistics.grammar_hashes) < 600
    assert "in 600 steps" in statistics.format_report(published=100)
