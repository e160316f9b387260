import json
import shutil
from pathlib import Path

import pytest

import mdlc
from mdlc.model.diagnostic import MdlError
from mdlc.search.learn import learn
from tests.search.small import DEVOICING, LEXICON, WORDS, load_case

FIXTURES = Path(__file__).with_name("checkpoints")
"""Checkpoints that mdlc 0.1.0 wrote, in format 1."""
VERSION_1 = FIXTURES / "genetic-1.json"
GENETIC = {"strategy": "genetic", "islands": 2, "population": 6, "generations": 60}


def build_interrupting_callback(report_count):
    remaining = iter(range(report_count))

    def count_report(_):
        if next(remaining, None) is None:
            raise KeyboardInterrupt

    return count_report


@pytest.mark.parametrize(
    ("blocks", "options"),
    [
        ([], GENETIC),
        (["wordlist by features { }", "constraints { Faith >> Max([+cons]) }"], GENETIC),
        ([DEVOICING], {"strategy": "anneal", "islands": 3, "cooling": 0.97}),
        ([DEVOICING], {"strategy": "anneal", "islands": 3, "cooling": 0.97, "cutoff": 20}),
        ([], {"strategy": "guided", "words": WORDS[:6]}),
        (["constraints { Faith }"], {"strategy": "guided", "words": WORDS[:6]}),
    ],
)
def test_a_resumed_search_ends_as_an_uninterrupted_one_does(blocks, options, tmp_path):
    problem, path = load_case(*blocks, **options), tmp_path / "run.json"
    uninterrupted = learn(*problem)
    assert learn(*problem, checkpoint=path, progress=build_interrupting_callback(2)).interrupted
    resumed = learn(*problem, checkpoint=path, resume=True)
    assert (resumed.grammar, resumed.steps) == (uninterrupted.grammar, uninterrupted.steps)


def test_a_checkpoint_of_version_1_is_still_read(tmp_path):
    path = Path(shutil.copy(VERSION_1, tmp_path))
    snapshots = []
    learned = learn(
        *load_case(DEVOICING, **GENETIC), checkpoint=path, resume=True, progress=snapshots.append
    )
    assert snapshots[0].steps == 120 and snapshots[0].score.total < learned.start.score.total
    assert (learned.steps, learned.finished) == (720, True)


@pytest.mark.parametrize("theory", ["rules", "ranking"])
def test_a_guided_checkpoint_of_version_1_resumes_from_its_rescored_grammars(theory, tmp_path):
    path = Path(shutil.copy(FIXTURES / f"{theory}-1.json", tmp_path))
    start, words = FIXTURES / f"{theory}.mdl", FIXTURES / "words.txt"
    options = {"checkpoint": path, "resume": True, "jobs": 1}
    migrated = mdlc.learn(start, words, steps=60, **options)
    assert migrated.steps == 60 and migrated.score.total < migrated.start.total
    assert migrated.score.total == pytest.approx(mdlc.score(migrated.grammar, words).total)
    assert json.loads(path.read_text())["version"] == 2
    resumed = mdlc.learn(start, words, steps=63, **options)
    assert resumed.steps > 60 and resumed.score.total <= migrated.score.total


def test_resuming_continues_the_history_from_the_checkpoint(tmp_path):
    files = {"checkpoint": tmp_path / "run.json", "history": tmp_path / "history.jsonl"}
    learn(*load_case(steps=60, **GENETIC), **files)
    earlier = files["history"].read_text()
    files["history"].write_text(earlier + '{"seconds": 9999.5, "steps": 99}\n{"seconds": 0.0, "ste')
    learn(*load_case(steps=120, **GENETIC), resume=True, **files)
    assert files["history"].read_text().startswith(earlier)
    lines = [json.loads(line) for line in files["history"].read_text().splitlines()]
    assert lines[-1]["steps"] == 120
    assert sorted(line["seconds"] for line in lines) == [line["seconds"] for line in lines]


@pytest.mark.parametrize(
    ("blocks", "options", "message"),
    [
        ([DEVOICING], {"words": WORDS[1:]}, "another corpus"),
        ([DEVOICING, LEXICON], {}, "another grammar"),
        ([DEVOICING, "metric { data = 2 }"], {}, "another grammar"),
        ([DEVOICING], {"seed": 5}, "`seed = 0`"),
    ],
)
def test_a_checkpoint_of_another_search_is_refused_and_kept(blocks, options, message, tmp_path):
    path = Path(shutil.copy(VERSION_1, tmp_path))
    with pytest.raises(MdlError, match=message):
        learn(*load_case(*blocks, **GENETIC, **options), checkpoint=path, resume=True)
    assert path.read_bytes() == VERSION_1.read_bytes()


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"steps":60', '"steps":61'), "damaged"),
        (lambda text: text.replace('"version":1', '"version":3'), "version 3"),
        (lambda text: "[1, 2]", "not a checkpoint"),
        (lambda text: "[" * 100_000, "not a checkpoint"),
    ],
)
def test_a_damaged_checkpoint_is_refused(corrupt, message, tmp_path):
    path = tmp_path / "run.json"
    path.write_text(corrupt(VERSION_1.read_text()))
    with pytest.raises(MdlError, match=message):
        learn(*load_case(DEVOICING, **GENETIC), checkpoint=path, resume=True)


@pytest.mark.parametrize("text", [VERSION_1.read_text(), "my notes"], ids=["unfinished", "other"])
def test_a_new_search_does_not_overwrite_an_existing_file(text, tmp_path):
    path = tmp_path / "run.json"
    path.write_text(text)
    with pytest.raises(MdlError, match="delete"):
        learn(*load_case(DEVOICING, **GENETIC), checkpoint=path)
    assert path.read_text() == text


def test_there_must_be_a_checkpoint_to_resume(tmp_path):
    with pytest.raises(MdlError, match="no checkpoint"):
        learn(*load_case(), checkpoint=tmp_path / "none.json", resume=True)
