"""The search for a short grammar, with the files that it writes."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from math import inf
from pathlib import Path
from time import monotonic, time
from typing import Any, TypedDict, Unpack

from mdlc.api.grammars import Grammar, GrammarLike
from mdlc.api.inputs import CorpusLike, read_both
from mdlc.api.learned import EXIT_SECONDS, Learned
from mdlc.api.outputs import (
    PathLike,
    check_outputs,
    check_replaceable,
    is_stream,
    save,
    to_optional_path,
)
from mdlc.api.scoring import Score
from mdlc.api.segment_sets import SegmentSets, read_segment_sets
from mdlc.corpus.listing import ColumnChoice
from mdlc.evaluate.frequencies import attach_counts
from mdlc.language.placeholders import remove_placeholders
from mdlc.language.semantics.settings import check_search
from mdlc.model.counts import Counts
from mdlc.model.diagnostic import MdlError
from mdlc.model.grammar import Part, Search, StrategyName
from mdlc.search import learn as searching
from mdlc.search.runtime import outcome
from mdlc.search.runtime.background import call_interruptibly
lazy from mdlc.search.allophones import learn_with_allophones

MIN_EXPLANATION_SECONDS = 0.3
"""The explanation gets this long after Ctrl-C, or if less than this is left of `time`."""

MIN_COUNTING_SECONDS = 0.6
"""The same for the `counts` block, which is left out if it takes longer."""


class SearchOptions(TypedDict, total=False):
    """As in a `search` block, which they override. None leaves the file's value."""

    strategy: StrategyName | None
    seed: int | None
    time: float | None
    steps: int | None
    jobs: int | None
    fixed: Iterable[Part] | str | None
    states: int | None
    temperature: float | None
    cooling: float | None
    threshold: float | None
    cutoff: int | None
    removal_weight: int | None
    islands: int | None
    population: int | None
    generations: int | None
    migration_interval: int | None
    merge_rate: float | None


def learn(
    grammar: GrammarLike,
    corpus: CorpusLike,
    *,
    output: PathLike | None = None,
    column: ColumnChoice = None,
    spaced: bool | None = None,
    allophones: SegmentSets | None = None,
    scheduler: str | None = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
    force: bool = False,
    history: PathLike | None = None,
    progress: Callable[[outcome.Progress], None] | None = None,
    started: float | None = None,
    **options: Unpack[SearchOptions],
) -> Learned:
    """The shortest grammar found. Ctrl-C ends the search and returns the best so far.

    `time` counts from the call, or from `started` on the clock of `time.monotonic`. With an
    `output` and no `checkpoint`, one is kept beside the output until the search finishes.
    `force` lets `output` replace a grammar that mdlc did not write, or that was edited since.
    Of each set in `allophones`, as in `"l r, b β"`, only one segment may be underlying.
    """
    started = monotonic() if started is None else started
    loaded, words = read_both(grammar, corpus, column, spaced)
    search = _override_options(loaded.search, options)
    default = _get_default_checkpoint(output) if checkpoint is None else None
    saved = default or to_optional_path(checkpoint)
    check_outputs([output, saved, history], [*loaded.sources, corpus], force)
    check_replaceable(None if force else output)
    if resume and saved is None:
        hint = "give the `-o` or the `--checkpoint` of the run that was cut short"
        raise MdlError("there is nothing to resume", hint=hint)
    deadline = inf
    if search.time is not None:
        deadline = started + search.time - min(EXIT_SECONDS, search.time / 10)
        search = replace(search, time=max(deadline - monotonic(), 0))
    run_search = partial(
        searching.learn,
        scheduler=scheduler,
        checkpoint=saved,
        resume=resume,
        back_up_checkpoint=default is not None,
        history=to_optional_path(history),
        progress=progress,
    )
    start = replace(loaded, search=search, source_text="")
    if allophones is None:
        found = run_search(start, words)
    else:
        sets = read_segment_sets(allophones, loaded.table, words, "--allophones")
        found = learn_with_allophones(start, words, sets, run_search)
    remaining = 0 if found.interrupted else deadline - monotonic()
    counted = replace(found.grammar, counts=Counts())
    with suppress(TimeoutError):
        count_choices = partial(attach_counts, found.grammar, words)
        counted = call_interruptibly(count_choices, time() + max(remaining, MIN_COUNTING_SECONDS))
    source_text = remove_placeholders(loaded.source_text)
    parts = replace(counted, search=loaded.search, sources=(), source_text=source_text)
    best = Grammar.as_output(parts)
    text = best.source()
    # The file may have been edited during the search. The checkpoint then keeps the result.
    check_replaceable(None if force else output)
    save(output, text)
    if saved and found.finished:
        saved.unlink(missing_ok=True)
    remaining = 0 if found.interrupted else deadline - monotonic()
    return Learned(
        best,
        Score.from_model(found.score, found.grammar, words),
        Score.from_model(found.start.score, found.start.grammar, words),
        found.steps,
        found.seconds,
        found.finished,
        found.interrupted,
        saved if saved and saved.exists() else None,
        found,
        words,
        max(remaining, MIN_EXPLANATION_SECONDS),
    )


def _override_options(search: Search, options: SearchOptions) -> Search:
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    for name in options.keys() - {field.name for field in fields(Search)}:
        raise TypeError(f"learn() got an unexpected keyword argument {name!r}")
    if (fixed := options.get("fixed")) is not None:
        listed = fixed if isinstance(fixed, str) else " ".join(fixed)
        given["fixed"] = frozenset(listed.replace(",", " ").split())
    search = replace(search, **given)
    check_search(search)
    return search


def _get_default_checkpoint(output: PathLike | None) -> Path | None:
    if output is None or is_stream(path := Path(output)):
        return None
    return Path(f"{path.resolve() if path.is_symlink() else path}.checkpoint")
