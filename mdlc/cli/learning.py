"""`mdlc learn`."""

import sys
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Context, Exit, Option

import mdlc
from mdlc.cli.compilation import announce_compilation
from mdlc.cli.interrupt import InterruptHandler
from mdlc.cli.options import (
    Column,
    CorpusFile,
    Force,
    GrammarFile,
    Json,
    Output,
    Spaced,
    Status,
    decode_argument,
    parse_output_path,
)
from mdlc.cli.streams import print_diagnostics, print_note, print_result, write_document, write_text
lazy from mdlc.cli.progress import display_progress


def _build_number_option(help: str, metavar: str = "N") -> Any:
    return Option(metavar=metavar, help=help)


def learn(
    context: Context,
    grammar: GrammarFile,
    corpus: CorpusFile,
    output: Output = None,
    allophones: Annotated[
        list[str] | None,
        Option(
            metavar="SETS",
            parser=decode_argument,
            help='As in "l r, b β": one of each set is underlying.',
        ),
    ] = None,
    strategy: Annotated[
        str | None, Option(metavar="NAME", help="guided (the default), anneal or genetic.")
    ] = None,
    seed: Annotated[int | None, _build_number_option("The seed of the random choices.")] = None,
    time: Annotated[
        float | None, _build_number_option("A ceiling on the wall clock.", "SECONDS")
    ] = None,
    steps: Annotated[
        int | None, _build_number_option("A ceiling on the strategy's iterations.")
    ] = None,
    jobs: Annotated[
        int | None, _build_number_option("Processes to use; by default one a core.")
    ] = None,
    fixed: Annotated[
        list[str] | None,
        Option(metavar="PARTS", help="Keep lexicon, rules, constraints, ranking or suffixes."),
    ] = None,
    states: Annotated[int | None, _build_number_option("The most states in the HMM.")] = None,
    temperature: Annotated[
        float | None, _build_number_option("anneal: the first temperature.", "T")
    ] = None,
    cooling: Annotated[
        float | None, _build_number_option("anneal: the factor for each step.", "F")
    ] = None,
    threshold: Annotated[
        float | None, _build_number_option("anneal: the last temperature.", "T")
    ] = None,
    cutoff: Annotated[
        int | None, _build_number_option("anneal: keep only the best island after N steps.")
    ] = None,
    removal_weight: Annotated[
        int | None, _build_number_option("anneal, genetic: remove segments N times as often.")
    ] = None,
    islands: Annotated[int | None, _build_number_option("Independent lines of search.")] = None,
    population: Annotated[
        int | None, _build_number_option("genetic: grammars on an island.")
    ] = None,
    generations: Annotated[int | None, _build_number_option("genetic: generations in all.")] = None,
    migration_interval: Annotated[
        int | None, _build_number_option("genetic: generations between migrations.")
    ] = None,
    merge_rate: Annotated[
        float | None,
        _build_number_option("genetic: the share of offspring that merge allomorphs.", "F"),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the islands on this Dask cluster.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="FILE", help="Save the search here, not beside the output.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the checkpoint.")] = False,
    history: Annotated[
        Path | None, Option(metavar="FILE", help="Log the best score over time, as JSON Lines.")
    ] = None,
    force: Force = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show no progress.")] = False,
    column: Column = None,
    spaced: Spaced = None,
    as_json: Json = False,
) -> None:
    """Find a shorter grammar for a corpus.

    A flag overrides the grammar's `search` block. Ctrl-C writes the best grammar so far.
    """
    output = parse_output_path(output)
    with InterruptHandler() as interrupt, announce_compilation():
        with display_progress(quiet) as show:

            def report_progress(now: mdlc.Progress) -> None:
                interrupt.stop_deferring()
                show(now)

            learned = mdlc.learn(
                grammar,
                corpus,
                output=output,
                column=column,
                spaced=spaced,
                allophones=allophones,
                scheduler=scheduler,
                checkpoint=checkpoint,
                resume=resume,
                force=force,
                history=history,
                progress=report_progress,
                started=context.obj,
                strategy=cast(Any, strategy),
                seed=seed,
                time=time,
                steps=steps,
                jobs=jobs,
                fixed=None if fixed is None else " ".join(fixed),
                states=states,
                temperature=temperature,
                cooling=cooling,
                threshold=threshold,
                cutoff=cutoff,
                removal_weight=removal_weight,
                islands=islands,
                population=population,
                generations=generations,
                migration_interval=migration_interval,
                merge_rate=merge_rate,
            )
        if output is not None:
            print_note(f"wrote {output}")
        if as_json or output is not None:
            print_result(learned, as_json)
        else:
            write_text(sys.stdout, learned.grammar.source())
            write_text(sys.stderr, "\n")
            write_document(sys.stderr, learned.document())
            print_diagnostics(learned.messages())
    if learned.interrupted or interrupt.has_received_signal:
        raise Exit(Status.INTERRUPTED)
